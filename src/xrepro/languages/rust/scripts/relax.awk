# Prints a Cargo.toml in which each requirement on the crate $CRATE is $REQUIREMENT.
function relax(line, before) {
    if (!match(line, before "[ \t]*=[ \t]*[\"']")) return line
    rest = substr(line, RSTART + RLENGTH)
    return substr(line, 1, RSTART + RLENGTH - 1) ENVIRON["REQUIREMENT"] substr(rest, match(rest, /["']/))
}

BEGIN { name = "\"?" ENVIRON["CRATE"] "\"?" }
/^[ \t]*\[/ {
    in_list = $0 ~ /dependencies[ \t]*\]/
    in_own_table = $0 ~ "dependencies\\." name "[ \t]*\\]"
}
in_own_table { $0 = relax($0, "^[ \t]*version") }
in_list { $0 = relax($0, "^[ \t]*" name "(\\.version)?") }
in_list && $0 ~ "^[ \t]*" name "[ \t]*=|package[ \t]*=[ \t]*" name "[ \t,}]" { $0 = relax($0, "[{, \t]version") }
{ print }
