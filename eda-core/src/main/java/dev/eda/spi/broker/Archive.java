package dev.eda.spi.broker;

import dev.eda.spi.History;
import dev.eda.spi.Partition;
import java.util.List;
import java.util.Map;

/** A broker's side of {@link History}, under the same contract. */
public interface Archive {

    History.Keeping keeping(Topic topic);

    Map<Partition, History.Span> spans(Topic topic);

    History.Tail<InboundMessage> open(List<Topic> topics, Map<Partition, Long> positions);
}
