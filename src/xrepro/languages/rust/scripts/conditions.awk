# Prints Rust source in which conditions such as target_os = "macos" have the cell's answers. Text and comments stay.
# $OF_CELL and $OF_BUILDER are what `rustc --print cfg` says of each. It exits 1 if they agree on every condition here.
function holds(condition, machine) { return index("\n" ENVIRON[machine] "\n", "\n" condition "\n") > 0 }

function take(count,    taken) {
    taken = substr(rest, 1, count)
    rest = substr(rest, count + 1)
    return taken
}

function in_text(    at) {
    if (closing != "") {
        if (!(at = index(rest, closing))) return take(length(rest))
        at += length(closing) - 1
        closing = ""
        return take(at)
    }
    if (!match(rest, comments ? "/\\*|\\*/" : "\\\\.|\"")) return take(length(rest))
    at = substr(rest, RSTART, RLENGTH)
    if (comments) comments += at == "/*" ? 1 : -1
    else is_quoted = at != "\""
    return take(RSTART + RLENGTH - 1)
}

function answered(key,    condition) {
    if (!match(rest, /^ *= *"[^"]*"/) || substr(rest, RLENGTH + 1) !~ /^[ \t\r]*([,)\/]|=>|$)/) return key
    condition = key substr(rest, 1, RLENGTH)
    sub(/ *= */, "=", condition)
    if (holds(condition, "OF_CELL") == holds(condition, "OF_BUILDER")) return key
    take(RLENGTH)
    is_changed = 1
    return holds(condition, "OF_CELL") ? "all()" : "any()"
}

function in_code(    before, token) {
    if (!match(rest, /\/[\/*]|[bc]?r#*"|'(\\.|[^\\'])'|[A-Za-z0-9_]+|["(){}]/)) return take(length(rest))
    before = take(RSTART - 1)
    token = take(RLENGTH)
    if (token == "//") token = token take(length(rest))
    else if (token == "/*") comments = 1
    else if (token == "\"") is_quoted = 1
    else if (token ~ /^[bc]?r#*"$/) { closing = token; gsub(/[^#]/, "", closing); closing = "\"" closing }
    else if (token == "(" || token == "{") depth++
    else if (token == ")" || token == "}") { if (depth-- == cfg_depth) cfg_depth = 0 }
    else if (cfg_depth && token ~ /^target_/) token = answered(token)
    else if (!cfg_depth && token ~ /^cfg(_attr|_select)?$/ && rest ~ /^ *(\(|! *[({])/) cfg_depth = depth + 1
    return before token
}

{
    for (rest = $0; rest != "";) printf "%s", (comments || is_quoted || closing != "" ? in_text() : in_code())
    print ""
}

END { exit !is_changed }
