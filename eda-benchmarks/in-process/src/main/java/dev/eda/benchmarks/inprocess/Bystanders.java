package dev.eda.benchmarks.inprocess;

import com.google.common.eventbus.Subscribe;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.asm.AnnotationVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.Type;
import org.springframework.context.event.EventListener;

/**
 * Listeners of events that are never published. Each has a class and an event class of its own, as in a real
 * application: with many beans of one class, every contender would look for annotations only once.
 */
final class Bystanders {

    private static final String PREFIX = Type.getInternalName(Bystanders.class);
    private static final AtomicInteger defined = new AtomicInteger();

    private Bystanders() {}

    static List<Object> forEda(int count) {
        return create(count, EdaListener.class);
    }

    static List<Object> forSpring(int count) {
        return create(count, EventListener.class);
    }

    static List<Object> forGuava(int count) {
        return create(count, Subscribe.class);
    }

    private static List<Object> create(int count, Class<?> annotation) {
        List<Object> listeners = new ArrayList<>();
        try {
            for (int i = 0; i < count; i++) {
                int number = defined.incrementAndGet();
                Class<?> listener = listenerClass(number, eventClass(number), annotation);
                listeners.add(listener.getConstructor().newInstance());
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Could not generate a listener", e);
        }
        return listeners;
    }

    private static Class<?> eventClass(int number) throws IllegalAccessException {
        ClassWriter type = begin(PREFIX + "Event" + number);
        AnnotationVisitor annotation = type.visitAnnotation(Type.getDescriptor(EdaEvent.class), true);
        annotation.visit("type", "other.event" + number);
        annotation.visitEnd();
        return define(type);
    }

    private static Class<?> listenerClass(int number, Class<?> event, Class<?> annotation)
            throws IllegalAccessException {
        ClassWriter type = begin(PREFIX + "Listener" + number);
        MethodVisitor method =
                type.visitMethod(Opcodes.ACC_PUBLIC, "on", "(" + Type.getDescriptor(event) + ")V", null, null);
        method.visitParameter("event", 0);
        method.visitAnnotation(Type.getDescriptor(annotation), true).visitEnd();
        method.visitCode();
        end(method);
        return define(type);
    }

    private static ClassWriter begin(String name) {
        ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, name, null, "java/lang/Object", null);
        MethodVisitor constructor = type.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
        constructor.visitCode();
        constructor.visitVarInsn(Opcodes.ALOAD, 0);
        constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        end(constructor);
        return type;
    }

    private static void end(MethodVisitor method) {
        method.visitInsn(Opcodes.RETURN);
        method.visitMaxs(0, 0);
        method.visitEnd();
    }

    private static Class<?> define(ClassWriter type) throws IllegalAccessException {
        type.visitEnd();
        return MethodHandles.lookup().defineClass(type.toByteArray());
    }
}
