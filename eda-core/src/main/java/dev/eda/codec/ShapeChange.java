package dev.eda.codec;

import java.util.Map;
import java.util.function.Predicate;

/**
 * A change of an event class by which events that were written before it are misread.
 *
 * @param problem what has changed, in a sentence that names the field
 * @param remedy what would make this very change safe, apart from a new version
 * @param isRename whether a field seems to have another name, which no attempt to read the event would notice
 * @param affects whether a payload is one of those that are misread
 */
public record ShapeChange(String problem, String remedy, boolean isRename, Predicate<Map<String, Object>> affects) {}
