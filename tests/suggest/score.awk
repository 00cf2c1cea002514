# Reads the lines of --suggest, then the labels. A line that holds LENGTH is open, unless one of its
# other words is wrong.

# Puts the words of an annotation into `words`, and gives their number. Bytes are the elements of a
# type whose size is 1.
function split_words(text, of_bytes, words) {
    gsub(/ /, "", text)
    sub(/DC_WHEN\(TEST\)/, "", text)
    if (of_bytes)
        gsub(/DC_BYTES/, "DC_COUNT", text)
    gsub(/DC_|\?$/, " &", text)
    return split(text, words, " ")
}

function verdict(key, answer,    of_bytes, given, wanted, count, levels, i, is_open) {
    of_bytes = type[key] ~ /^((un)?signed )?(char|void) ?(\*|\[\])$/
    count = split_words(suggested[key], of_bytes, given)
    levels = split_words(answer, of_bytes, wanted)
    for (i = 1; i <= count; i++) {
        if (given[i] ~ /\(LENGTH\)/)
            is_open = 1
        else if (given[i] != wanted[i])
            return "wrong"
    }
    return is_open ? "open" : count == levels ? "right" : "wrong"
}

FNR == NR {
    if (split($0, halves, /\); \/\* /) != 2)
        next
    sub(/^DC_FIELD\(/, "", halves[1])
    match(halves[1], /, DC_/)
    key = substr(halves[1], 1, RSTART - 1)
    suggested[key] = substr(halves[1], RSTART + 2)
    sub(/;.*| \*\/$/, "", halves[2])
    type[key] = halves[2]
    next
}

NF == 4 {
    key = $1 ", " $2
    result = key in suggested ? "wrong" : "missing"
    answers = result == "missing" ? 0 : split($4, answer, " or ")
    for (a = 1; a <= answers && result != "right"; a++)
        if (verdict(key, answer[a]) != "wrong")
            result = verdict(key, answer[a])
    total++
    results[result]++
    told += $3 == "told"
    told_right += $3 == "told" && result == "right"
    if (result != "right" && (result != "open" || $3 == "told"))
        printf "%s: %s: %s, for %s\n", result, key, suggested[key], $4
}

END {
    printf "%d pointers: %d right, %d open, %d missing, %d wrong (%.1f%%)\n", total,
        results["right"], results["open"], results["missing"], results["wrong"],
        100 * results["wrong"] / total
    printf "%d can be told from names or comments: %d right (%.1f%%)\n", told, told_right,
        100 * told_right / told
}
