package dev.eda.console;

import dev.eda.actuator.endpoint.Flow;
import java.util.List;
import org.eclipse.elk.alg.layered.options.CycleBreakingStrategy;
import org.eclipse.elk.alg.layered.options.LayeredOptions;
import org.eclipse.elk.core.RecursiveGraphLayoutEngine;
import org.eclipse.elk.core.options.Direction;
import org.eclipse.elk.core.util.ElkUtil;
import org.eclipse.elk.core.util.NullElkProgressMonitor;
import org.eclipse.elk.graph.ElkEdge;
import org.eclipse.elk.graph.ElkNode;
import org.eclipse.elk.graph.util.ElkGraphUtil;
import org.springframework.util.ConcurrentLruCache;

/**
 * Where the flow graph's boxes and edges go, as Eclipse Layout Kernel's layered algorithm places them.
 *
 * @param boxes in the order of the graph's nodes
 * @param routes the corners of each edge, as x and y, in the order of the graph's edges
 */
record FlowLayout(double width, double height, List<Box> boxes, List<List<List<Double>>> routes) {

    /** The page writes names in a monospaced font of 13 pixels. */
    private static final double CHARACTER = 7.9;

    private static final ConcurrentLruCache<Shape, FlowLayout> KNOWN = new ConcurrentLruCache<>(8, FlowLayout::compute);

    record Box(double x, double y, double width, double height) {}

    /** All that a layout depends on. An edge is the numbers of two nodes. */
    private record Shape(List<String> names, List<List<Integer>> edges, boolean down) {}

    static FlowLayout of(Flow.Graph graph, boolean down) {
        List<String> ids = graph.nodes().stream().map(Flow.Node::id).toList();
        return KNOWN.get(new Shape(
                graph.nodes().stream().map(Flow.Node::name).toList(),
                graph.edges().stream()
                        .map(edge -> List.of(ids.indexOf(edge.from()), ids.indexOf(edge.to())))
                        .toList(),
                down));
    }

    private static synchronized FlowLayout compute(Shape shape) {
        ElkNode root = ElkGraphUtil.createGraph();
        root.setProperty(LayeredOptions.DIRECTION, shape.down() ? Direction.DOWN : Direction.RIGHT);
        root.setProperty(LayeredOptions.SPACING_NODE_NODE_BETWEEN_LAYERS, 30.0);
        root.setProperty(LayeredOptions.SPACING_EDGE_NODE_BETWEEN_LAYERS, 15.0);
        root.setProperty(LayeredOptions.CYCLE_BREAKING_STRATEGY, CycleBreakingStrategy.DEPTH_FIRST);
        List<ElkNode> nodes = shape.names().stream()
                .map(name -> {
                    ElkNode node = ElkGraphUtil.createNode(root);
                    // The scripts of East Asia take two columns for a character.
                    node.setDimensions(
                            20
                                    + CHARACTER
                                            * Math.max(
                                                    10,
                                                    name.codePoints()
                                                            .map(c -> c < 0x1100 ? 1 : 2)
                                                            .sum()),
                            44);
                    return node;
                })
                .toList();
        List<ElkEdge> edges = shape.edges().stream()
                .map(ends -> ElkGraphUtil.createSimpleEdge(nodes.get(ends.get(0)), nodes.get(ends.get(1))))
                .toList();
        new RecursiveGraphLayoutEngine().layout(root, new NullElkProgressMonitor());
        return new FlowLayout(
                root.getWidth(),
                root.getHeight(),
                nodes.stream()
                        .map(node -> new Box(node.getX(), node.getY(), node.getWidth(), node.getHeight()))
                        .toList(),
                edges.stream()
                        .map(edge -> ElkUtil.createVectorChain(
                                        edge.getSections().get(0))
                                .stream()
                                .map(point -> List.of(point.x, point.y))
                                .toList())
                        .toList());
    }
}
