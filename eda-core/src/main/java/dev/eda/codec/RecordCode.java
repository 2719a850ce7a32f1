package dev.eda.codec;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * Finds out whether a record's constructor and accessors pass its values on unchanged. Reflection can't tell, and a
 * sample can't either: a constructor that takes off a tenth leaves a zero as it is. Calling the constructor again for each
 * instance would be simpler, and makes publishing a large record several times slower.
 */
final class RecordCode extends ClassVisitor {

    /** These return something equal to their one argument. */
    private static final Set<String> NEUTRAL_CALLS = Set.of(
            "java/util/List.copyOf",
            "java/util/Set.copyOf",
            "java/util/Map.copyOf",
            "java/util/Objects.requireNonNull");

    private final Map<Integer, String> componentsBySlot = new HashMap<>();
    private final String canonical;
    private boolean changesValues;

    private RecordCode(RecordComponent[] components) {
        super(SpringAsmInfo.ASM_VERSION);
        int slot = 1;
        for (RecordComponent component : components) {
            componentsBySlot.put(slot, component.getName());
            slot += Type.getType(component.getType()).getSize();
        }
        canonical = Type.getMethodDescriptor(
                Type.VOID_TYPE,
                Arrays.stream(components)
                        .map(component -> Type.getType(component.getType()))
                        .toArray(Type[]::new));
    }

    /** A native image has no class files, so there no record is known to keep its values. */
    static boolean keepsValues(Class<?> record) {
        try (InputStream file = record.getResourceAsStream(ClassUtils.getClassFileName(record))) {
            RecordCode code = new RecordCode(record.getRecordComponents());
            new ClassReader(file).accept(code, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            return !code.changesValues;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] exceptions) {
        if (name.equals("<init>") && descriptor.equals(canonical)) {
            return new Flow(null);
        }
        return descriptor.startsWith("()") && componentsBySlot.containsValue(name) ? new Flow(name) : null;
    }

    /** Follows a component's value from one instruction to the next, and loses track at any that computes. */
    private final class Flow extends MethodVisitor {

        /** The component that the method has to return, or null in the constructor. */
        private final @Nullable String accessed;

        private @Nullable String onTheStack;

        Flow(@Nullable String accessed) {
            super(SpringAsmInfo.ASM_VERSION);
            this.accessed = accessed;
        }

        private @Nullable String parameterIn(int slot) {
            return accessed == null ? componentsBySlot.get(slot) : null;
        }

        private void take(@Nullable String expected) {
            changesValues |= expected != null && !expected.equals(onTheStack);
            onTheStack = null;
        }

        @Override
        public void visitVarInsn(int opcode, int slot) {
            if (opcode >= Opcodes.ISTORE) {
                take(parameterIn(slot));
            } else {
                onTheStack = parameterIn(slot);
            }
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            take(opcode == Opcodes.PUTFIELD ? name : null);
            onTheStack = opcode == Opcodes.GETFIELD && accessed != null ? name : null;
        }

        @Override
        public void visitInsn(int opcode) {
            take(opcode >= Opcodes.IRETURN && opcode <= Opcodes.ARETURN ? accessed : null);
        }

        @Override
        public void visitIincInsn(int slot, int increment) {
            changesValues |= parameterIn(slot) != null;
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            if (!NEUTRAL_CALLS.contains(owner + "." + name) || Type.getArgumentTypes(descriptor).length != 1) {
                onTheStack = null;
            }
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            if (opcode != Opcodes.CHECKCAST) {
                onTheStack = null;
            }
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            onTheStack = null;
        }

        @Override
        public void visitIntInsn(int opcode, int operand) {
            onTheStack = null;
        }

        @Override
        public void visitLdcInsn(Object constant) {
            onTheStack = null;
        }

        /** A jump may arrive here with another value. */
        @Override
        public void visitLabel(Label label) {
            onTheStack = null;
        }
    }
}
