package dev.eda.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.codec.EventClass;
import dev.eda.codec.EventClasses;
import dev.eda.codec.Payloads;
import dev.eda.codec.StateCodec;
import dev.eda.spi.Listener;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kotlin.Lazy;
import kotlin.LazyKt;
import kotlin.Metadata;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import tools.jackson.databind.json.JsonMapper;

/** The classes here have the shapes that Kotlin's compiler gives them. */
class KotlinTests {

    @EdaEvent(type = "placed")
    record Placed(String id) {}

    @Metadata
    @EdaEvent(type = "paid")
    static class Paid {}

    @Metadata
    static class Suspending {
        @EdaListener
        Object on(Placed event, Continuation<Unit> completion) {
            return Unit.INSTANCE;
        }
    }

    @Metadata
    static class Internal {
        @EdaListener
        void on$shop(Placed event) {}
    }

    static class Total {
        final int amount;
        final Lazy<Integer> twice$delegate;

        public Total(int amount) {
            this.amount = amount;
            this.twice$delegate = LazyKt.lazy(() -> amount * 2);
        }
    }

    private static List<Listener> listenersOf(Class<?> type) {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerSingleton("payloads", new Payloads(JsonMapper.shared()));
        beans.registerSingleton("eventClasses", (EventClasses) List::of);
        beans.registerBeanDefinition("stock", new RootBeanDefinition(type));
        Method method = type.getDeclaredMethods()[0];
        return new MethodListeners(beans, () -> "app")
                .subscriber("stock", type, Map.of(method, Set.of(method.getAnnotation(EdaListener.class))))
                .listeners();
    }

    @Test
    void anEventClassNeedsJacksonsKotlinModule() {
        assertThatThrownBy(() -> EventClass.of(Paid.class)).hasMessageContaining("jackson-module-kotlin");
    }

    @Test
    void aSuspendFunctionIsRefusedAsSuch() {
        assertThatThrownBy(() -> listenersOf(Suspending.class)).hasMessageContaining("runBlocking");
    }

    @Test
    void anInternalFunctionsIdLacksTheModulesName() {
        assertThat(listenersOf(Internal.class)).extracting(Listener::id).containsExactly("stock.on");
    }

    @Test
    void aLazyPropertyIsComputedAgainAfterASnapshot() {
        StateCodec<Total> codec = new StateCodec<>(Total.class, JsonMapper.shared());

        Total read = codec.read(codec.write(new Total(2)));

        assertThat(read.amount).isEqualTo(2);
        assertThat(read.twice$delegate.getValue()).isEqualTo(4);
    }
}
