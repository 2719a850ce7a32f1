package dev.eda.listener;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.privacy.EncryptedValue;
import dev.eda.privacy.KeyScope;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.ParseException;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.MapAccessor;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** A listener's {@code condition}. The envelope is the root object, and a payload field that is missing is null. */
final class SpelCondition implements Predicate<EventEnvelope> {

    private static final SpelExpressionParser PARSER = new SpelExpressionParser();

    private final SpelExpression expression;
    private final Arguments arguments;
    private final BeanFactory beans;
    private final Set<String> payloadVariables = new HashSet<>();

    /** Holds the accessors and their caches, which each evaluation's own context borrows. */
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    SpelCondition(String text, Arguments arguments, BeanFactory beans) {
        this.arguments = arguments;
        this.beans = beans;
        try {
            expression = PARSER.parseRaw(text);
        } catch (ParseException e) {
            throw new IllegalArgumentException("Correct its condition: " + e.getMessage(), e);
        }
        check(expression.getAST(), true);
        shared.addPropertyAccessor(new MapAccessor(false) {
            @Override
            public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
                return target instanceof Map;
            }

            @Override
            public TypedValue read(EvaluationContext context, @Nullable Object target, String name) {
                Object value = ((Map<?, ?>) requireNonNull(target)).get(name);
                if (value instanceof Map<?, ?> object
                        && object.size() == 1
                        && object.containsKey(EncryptedValue.FIELD)) {
                    // Any comparison would be false, and would filter the event out unnoticed.
                    throw new EventSerializationException("The condition reads '" + name
                            + "' from the payload's map, where it is encrypted. Take the event's class as a parameter, and write #event."
                            + name);
                }
                return new TypedValue(value);
            }
        });
        shared.setBeanResolver(new BeanFactoryResolver(beans));
    }

    /** SpEL reads an unknown variable as null, so a misspelt one would filter every event out unnoticed. */
    private void check(SpelNode node, boolean onRoot) {
        String text = node.toStringAST();
        Assert.isTrue(!(node instanceof Assign), () -> "Its condition assigns in '" + text + "'; compare with ==");
        if (node instanceof VariableReference
                && !Set.of("#root", "#this", "#envelope").contains(text)) {
            Assert.isTrue(
                    text.equals("#event") || text.equals("#" + arguments.payloadName()),
                    () -> "Its condition uses the unknown variable " + text + "; there are #event and #envelope");
            payloadVariables.add(text.substring(1));
        } else if (node instanceof BeanReference reference) {
            Assert.isTrue(beans.containsBean(reference.getName()), () -> "Its condition uses the unknown bean " + text);
        } else if (node instanceof MethodReference method && onRoot) {
            Assert.isTrue(
                    ClassUtils.hasAtLeastOneMethodWithName(EventEnvelope.class, method.getName()),
                    () -> "Its condition calls " + text + ", which an envelope doesn't have");
        } else if (node instanceof PropertyOrFieldReference property && onRoot) {
            Assert.isTrue(
                    ClassUtils.hasMethod(EventEnvelope.class, property.getName(), new Class<?>[0]),
                    () -> "Its condition reads '" + text + "', which an envelope doesn't have. For a field of the"
                            + " payload, write payload." + text + " or #event." + text);
        }
        for (int i = 0; i < node.getChildCount(); i++) {
            boolean onSomethingElse = node instanceof InlineMap || (node instanceof CompoundExpression && i > 0);
            check(node.getChild(i), onRoot && !onSomethingElse);
        }
    }

    @Override
    public boolean test(EventEnvelope event) {
        StandardEvaluationContext context = new StandardEvaluationContext(event);
        shared.applyDelegatesTo(context);
        context.setVariable("envelope", event);
        KeyScope scope = KeyScope.open();
        try {
            payloadVariables.forEach(name -> context.setVariable(name, arguments.payloadOf(event)));
            return Boolean.TRUE.equals(expression.getValue(context, Boolean.class));
        } catch (RuntimeException e) {
            KeyScope.redact(e);
            throw e;
        } finally {
            scope.close();
        }
    }
}
