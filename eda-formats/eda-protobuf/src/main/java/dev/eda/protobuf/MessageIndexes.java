package dev.eda.protobuf;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import dev.eda.registry.Misfit;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A message's place in its file, as a frame has it: the number of a top-level message, and then of each nested one. */
final class MessageIndexes {

    private static final int MAX_DEPTH = 100;

    /** The comments and strings are matched only so that what is in them isn't. */
    private static final Pattern TOKEN = Pattern.compile(
            "//[^\\n]*+|/\\*(?s:.*?)\\*/|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'|\\bpackage\\s+([\\w.]+)\\s*;|\\bmessage\\s+(\\w+)\\s*\\{|[{}]");

    private MessageIndexes() {}

    static List<Integer> of(Descriptor type) {
        List<Integer> path = new ArrayList<>();
        for (Descriptor each = type; each != null; each = each.getContainingType()) {
            path.add(0, placeOf(each));
        }
        return path;
    }

    /** The compiler adds a nested message for each map, which the source doesn't have and which doesn't count. */
    private static int placeOf(Descriptor type) {
        Descriptor outer = type.getContainingType();
        return outer == null
                ? type.getIndex()
                : outer.getNestedTypes().stream()
                        .filter(each -> !each.getOptions().getMapEntry())
                        .toList()
                        .indexOf(type);
    }

    static byte[] write(List<Integer> path) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes, 32);
        List<Integer> written = path.equals(List.of(0)) ? List.of() : path;
        out.writeSInt32NoTag(written.size());
        for (int index : written) {
            out.writeSInt32NoTag(index);
        }
        out.flush();
        return bytes.toByteArray();
    }

    /** Moves the buffer past them. */
    static List<Integer> read(ByteBuffer buffer) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(buffer);
        int count = in.readSInt32();
        if (count < 0 || count > MAX_DEPTH) {
            throw Misfit.expected("message indexes after the schema's id");
        }
        List<Integer> path = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            path.add(in.readSInt32());
        }
        buffer.position(buffer.position() + in.getTotalBytesRead());
        return count == 0 ? List.of(0) : path;
    }

    /** The full names of the messages in a file's source, by their paths. */
    static Map<List<Integer>, String> namesIn(String source) {
        Map<List<Integer>, String> names = new HashMap<>();
        Deque<List<Integer>> open = new ArrayDeque<>(List.of(List.of()));
        String packageName = "";
        for (MatchResult token : TOKEN.matcher(source).results().toList()) {
            if (token.group(1) != null) {
                packageName = token.group(1) + ".";
            } else if (token.group(2) != null) {
                List<Integer> path = new ArrayList<>(open.element());
                String outer = path.isEmpty() ? packageName : names.get(path) + ".";
                path.add(0);
                while (names.putIfAbsent(List.copyOf(path), outer + token.group(2)) != null) {
                    path.set(path.size() - 1, path.get(path.size() - 1) + 1);
                }
                open.push(path);
            } else if (token.group().equals("{")) {
                open.push(open.element());
            } else if (token.group().equals("}")) {
                open.pop();
            }
        }
        return names;
    }
}
