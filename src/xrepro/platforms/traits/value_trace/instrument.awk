# Adds the calls of events.c to unoptimised LLVM text. It reads the file twice, since the lines' numbers come last.
# Each value gets a twin, its label, which is 0 unless the value differs from a passing run's. trace.h has the rest.

BEGIN {
    split("load store arithmetic conversion call branch return copy step", names)
    for (i in names) KIND[names[i]] = i
    split("add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem", names)
    for (i in names) COMPUTES[names[i]] = "arithmetic"
    split("trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp bitcast ptrtoint inttoptr", names)
    for (i in names) COMPUTES[names[i]] = "conversion"
    NAME = "%[-A-Za-z0-9_.$]+"
    SCALAR = "^(i[0-9]+|ptr|float|double|x86_fp80|fp128|ppc_fp128)$"
    VECTOR = "^ *<[0-9]+ x (i[0-9]+|half|bfloat|float|double)>"
    SITE_BYTES = 24
}

NR == FNR {
    if (/^!/) read_metadata()
    else if (/^declare /) declared[symbol($0)] = 1
    else if (/^define /) shape_of[symbol($0)] = own_shape()
    else if (/^attributes .* alwaysinline /) is_inlined[$2] = 1
    next
}

/^define / { print; begin_function(); next }
/^}/ { is_traced = 0 }
!is_traced || !/^  [^ \]]/ { print; next }
{ instruction() }

END {
    print "declare i32 @xrepro_value(ptr, i64, i32 zeroext, i32 zeroext)"
    print "declare i32 @xrepro_narrow(ptr, i64, i32 zeroext)"
    print "declare i32 @xrepro_load(ptr, i64, ptr, i32 zeroext)"
    print "declare void @xrepro_store(ptr, i64, ptr, i32 zeroext, i32 zeroext)"
    print "declare void @xrepro_copy(ptr, ptr, ptr, i64, i32 zeroext)"
    print "declare void @xrepro_output(i32 zeroext, ptr, i64)"
    print "declare void @xrepro_branch(ptr, i64, i32 zeroext)"
    print "declare void @xrepro_argument(i32 zeroext, i32 zeroext, ptr)"
    print "declare i32 @xrepro_parameter(i32 zeroext)"
    print "declare void @xrepro_return(ptr, i64, i32 zeroext)"
    print "declare i32 @xrepro_span(ptr, i64)"
    print "declare i32 @xrepro_step(ptr, i64, i32 zeroext)"
    print "declare void @xrepro_stream(ptr, i64, i32 zeroext, ptr)"
    print "declare void @xrepro_call(ptr, ptr, i64)"
    print "declare void @xrepro_enter(ptr, i64)"
    print "declare i32 @xrepro_result(ptr, i64)"
    printf "@xrepro.sites = private global { [%d x i32], [%d x i8] } { [%d x i32] [", sites * 6, text_bytes, sites * 6
    for (i = 0; i < sites; i++)
        printf "%si32 0, %s, i32 %d", i ? ",\n" : "", site_text[i], (sites - i) * SITE_BYTES + site_place[i]
    printf "], [%d x i8] c\"", text_bytes
    for (i = 0; i < places; i++) printf "%s", place_text[i]
    print "\" }"
}

function field(name, pattern) {
    return match($0, "[( ]" name ": " pattern) ? substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3) : ""
}

function quoted(name,    text) {
    text = field(name, "\"[^\"]*\"")
    gsub(/\\\\/, "\\5C", text)
    return substr(text, 2, length(text) - 2)
}

function read_metadata(    path) {
    if (/language: DW_LANG_Rust/) is_rust = 1 # which reaches every member by a count of bytes
    if (/!DILocation\(/) {
        line_of[$1] = field("line", "[0-9]+")
        column_of[$1] = field("column", "[0-9]+")
        scope_of[$1] = field("scope", "![0-9]+")
    } else if (/!DIFile\(/) {
        path = quoted("filename")
        path_of[$1] = path ~ /^\// ? path : quoted("directory") "/" path
    } else if (/!DI(Subprogram|LexicalBlock)/) {
        file_of[$1] = field("file", "![0-9]+")
        name_of[$1] = quoted("name")
    }
}

function symbol(text) { return match(text, /@[-A-Za-z0-9_.$]+\(/) ? substr(text, RSTART + 1, RLENGTH - 2) : "" }

function begin_function(    scope, count, parts, i) {
    scope = match($0, /!dbg ![0-9]+/) ? substr($0, RSTART + 5, RLENGTH - 5) : ""
    path = path_of[file_of[scope]]
    is_traced = path != "" && path !~ /^\/+(usr|bin\/\.\.|lib)\//
    if (!is_traced) return
    function_name = name_of[scope]
    line = column = 0
    split("", label)
    split("", ordinal)
    entry = ""
    # A function that is only ever inlined may have no address.
    if (symbol($0) != "" && !/ available_externally / && !(match($0, / #[0-9]+/) && substr($0, RSTART + 1, RLENGTH - 1) in is_inlined))
        entry = "  call void @xrepro_enter(ptr @" symbol($0) ", i64 " shape_of[symbol($0)] ")\n"
    match($0, /@[^(]*\(/)
    count = split_arguments(substr($0, RSTART + RLENGTH), parts)
    for (i = 1; i <= count; i++)
        if (last_word(parts[i]) ~ /^%/)
            entry = entry "  " (label[last_word(parts[i])] = fresh()) " = call i32 @xrepro_parameter(i32 " i ")\n"
}

# A function's types, as prototypes.c reads them. Of its `count` arguments, `fixed` come before the `...`.
function shape(result, parts, count, fixed,    digits, i) {
    digits = digit(result) ""
    for (i = 1; i <= count && i <= fixed + 1 && i < 18; i++) digits = digit(i > fixed ? "..." : first_word(parts[i])) digits
    return digits
}

function own_shape(    head, parts, count) {
    match($0, /@[^(]*\(/)
    head = substr($0, 1, RSTART - 2)
    count = split_arguments(substr($0, RSTART + RLENGTH), parts)
    return shape(last_word(head), parts, count, count)
}

function digit(type) {
    if (type ~ /^i(1|8|16|32)$/) return 1
    return type == "void" ? 0 : type == "i64" ? 2 : type == "ptr" ? 3 : type == "float" ? 4 : type == "double" ? 5 : type == "..." ? 7 : 6
}

# Up to the bracket that closes the list, or the end.
function split_arguments(text, parts,    count, depth, part, mark) {
    while (match(text, /[][(){}<>,]/)) {
        mark = substr(text, RSTART, 1)
        part = part substr(text, 1, RSTART - 1)
        text = substr(text, RSTART + 1)
        if (mark ~ /[[({<]/) depth++
        else if (mark != "," && !depth--) { text = ""; break }
        if (mark == "," && !depth) { parts[++count] = part; part = "" } else part = part mark
    }
    if ((part text) != "") parts[++count] = part text
    return count
}

function last_word(text) { sub(/.* /, "", text); return text }
function first_word(text) { sub(/^ +/, "", text); sub(/[ ,].*/, "", text); return text }
function fresh() { return "%xrepro." ++made }
function emit(text,    name) { print "  " (name = fresh()) " = " text; return name }
function label_of(value) { return value in label ? label[value] : 0 }

function newer(one, other) {
    if (one == 0 || other == 0) return one == 0 ? other : one
    return emit("select i1 " emit("icmp ugt i32 " one ", " other) ", i32 " one ", i32 " other)
}

# Sets `inputs[1]` and `inputs[2]`, into which any further ones are merged.
function find_inputs(text,    count, found) {
    inputs[1] = inputs[2] = 0
    while (match(text, NAME)) {
        found = label_of(substr(text, RSTART, RLENGTH))
        text = substr(text, RSTART + RLENGTH)
        if (found == 0) continue
        if (++count == 1) inputs[1] = found
        else inputs[2] = newer(inputs[2], found)
    }
}

# Of a pointer, only whether it is null can be compared between runs.
function as_number(type, value) {
    if (type == "ptr") return emit("zext i1 " emit("icmp ne ptr " value ", null") " to i64")
    if (type == "i64") return value
    if (type ~ /^i/) return emit((substr(type, 2) + 0 < 64 ? "zext " : "trunc ") type " " value " to i64")
    if (type != "double") value = emit((type == "float" ? "fpext " : "fptrunc ") type " " value " to double")
    return emit("bitcast double " value " to i64")
}

# The words of `struct site`. Its form is i, f or p; an address made from an integer is a; a value that is absent is 0.
# Sites are counted by group, so that a conversion which only one cell needs does not shift the others.
function site(kind, type, group,    place, form, bits, escapes) {
    place = path "\\09" function_name "\\00"
    if (!(place in place_offset)) {
        place_offset[place] = text_bytes + 0
        place_text[places++ + 0] = escapes = place
        text_bytes += length(place) - 2 * gsub(/\\/, "", escapes)
    }
    form = type ~ /^i[0-9]/ ? 105 : type == "ptr" ? 112 : type == "address" ? 97 : type ~ SCALAR ? 102 : 0
    bits = form == 105 ? substr(type, 2) + 0 : type == "float" ? 32 : form == 102 ? 64 : 0
    site_place[sites + 0] = place_offset[place]
    site_text[sites + 0] = sprintf("i32 %d, i32 %d, i32 %d, i32 %d", line,
        column % 4096 * 65536 + group * 4096 + ordinal[line, column, kind, group + 0]++ % 4096, KIND[kind] + 256 * form, bits)
    return "ptr getelementptr (i8, ptr @xrepro.sites, i32 " sites++ * SITE_BYTES ")"
}

# An `invoke` has its labels and its place on a second line.
function read_rest(    rest) { if (/^  (%[^ ]+ = )?invoke [^\n]*$/ && (getline rest) > 0) $0 = $0 "\n" rest }

function instruction(    text, result, opcode, location) {
    read_rest()
    printf "%s", entry
    entry = ""
    text = $0
    if (match(text, /, !dbg ![0-9]+/)) {
        location = substr(text, RSTART + 7, RLENGTH - 7)
        if (line_of[location] + 0) { line = line_of[location]; column = column_of[location]; path = path_of[file_of[scope_of[location]]] }
    }
    sub(/(, align [0-9]+)?(, ![a-z][a-z._]* ![0-9]+)*$/, "", text)
    if ($2 == "=") { result = $1; sub(/^[^=]*= /, "", text) }
    sub(/^ *(tail |notail )?/, "", text)
    opcode = first_word(text)
    text = substr(text, length(opcode) + 2)
    if (opcode == "musttail") is_traced = 0
    if (opcode == "call" || opcode == "invoke") return call(opcode, result, text)
    if (opcode == "br" || opcode == "switch" || opcode == "ret") leave(opcode, text)
    print
    if (opcode == "load" || opcode == "store") access(opcode, result, text)
    else if (opcode in COMPUTES) compute(opcode, result, text)
    else if (opcode == "phi") merge(result, text)
    else if (opcode ~ /^(getelementptr|[if]cmp|select|extract|insert|shuffle|freeze|fneg)/) {
        find_inputs(text)
        label[result] = newer(inputs[1], inputs[2])
        if (opcode == "getelementptr" && !is_rust && text ~ /(^| )i8, ptr [^ ]+ i(32|64) [48]$/)
            label[result] = emit("call i32 @xrepro_step(" site("step", "i64") ", i64 " last_word(text) ", i32 " label[result] ")")
    }
}

function access(opcode, result, text,    parts, type, value, address) {
    sub(/^volatile /, "", text)
    if (text ~ /^atomic / || split_arguments(text, parts) != 2 || (address = parts[2]) ~ /addrspace/) return
    if (text ~ VECTOR) return access_vector(opcode, result, parts[1], address)
    if ((type = first_word(text)) !~ SCALAR) return
    if (opcode == "load") {
        value = as_number(type, result)
        label[result] = emit("call i32 @xrepro_load(" site(opcode, type) ", i64 " value "," address ", i32 " label_of(last_word(address)) ")")
    } else {
        value = as_number(type, substr(parts[1], length(type) + 2))
        print "  call void @xrepro_store(" site(opcode, type) ", i64 " value "," address ", i32 " label_of(last_word(parts[1])) ", i32 " label_of(last_word(address)) ")"
    }
}

function access_vector(opcode, result, text, address,    words, size) {
    split(text, words, /[<> ]+/)
    size = int(words[2] * (words[4] ~ /^i/ ? substr(words[4], 2) : words[4] == "double" ? 64 : words[4] == "float" ? 32 : 16) / 8)
    if (opcode == "load") label[result] = emit("call i32 @xrepro_span(" address ", i64 " size ")")
    else print "  call void @xrepro_copy(" site("copy", "") "," address ", ptr null, i64 " size ", i32 " label_of(last_word(text)) ")"
}

function compute(opcode, result, text,    type, value, words, group) {
    find_inputs(text)
    sub(/^((nsw|nuw|exact|disjoint|nneg|fast|nnan|ninf|nsz|arcp|contract|afn|reassoc) )+/, "", text)
    type = COMPUTES[opcode] == "conversion" ? last_word(text) : first_word(text)
    if (type !~ SCALAR) { label[result] = newer(inputs[1], inputs[2]); return }
    if (opcode == "trunc" && first_word(text) == "i64" && type == "i32") {
        split(text, words, " ")
        label[result] = emit("call i32 @xrepro_narrow(" site("conversion", type, 1) ", i64 " words[2] ", i32 " inputs[1] ")")
        return
    }
    group = opcode ~ /^[sz]ext/ ? (type == "i64" ? 2 : 3) : opcode == "trunc" ? 4 : 0
    if (opcode == "inttoptr") { value = emit("ptrtoint ptr " result " to i64"); type = "address" }
    else value = as_number(type, result)
    label[result] = emit("call i32 @xrepro_value(" site(COMPUTES[opcode], type, group) ", i64 " value ", i32 " inputs[1] ", i32 " inputs[2] ")")
}

function merge(result, text,    pair, list, value) {
    while (match(text, "\\[ [^][]*, " NAME " \\]")) {
        pair = substr(text, RSTART + 2, RLENGTH - 4)
        text = substr(text, RSTART + RLENGTH)
        value = pair
        sub(/, [^,]*$/, "", value)
        list = list (list == "" ? "" : ", ") "[ " label_of(value) ", " last_word(pair) " ]"
    }
    label[result] = emit("phi i32 " list)
}

function leave(opcode, text,    parts, type, value) {
    split_arguments(text, parts)
    type = first_word(text)
    find_inputs(parts[1])
    if (opcode != "ret" && type !~ SCALAR) return
    value = type ~ SCALAR ? as_number(type, substr(parts[1], length(type) + 2)) : 0
    print "  call void @xrepro_" (opcode == "ret" ? "return(" site("return", type) : "branch(" site("branch", type)) ", i64 " value ", i32 " inputs[1] ")"
}

function call(opcode, result, text,    callee, head, count, parts, i, type, value, words, landing, onward, target, fixed, is_opaque) {
    if (match(text, / asm [a-z ]*"[^"]*", "[^"]*"\(/) || match(text, "(@[-A-Za-z0-9_.$]+|@\"[^\"]*\"|" NAME ")\\(")) {
        head = substr(text, 1, RSTART - 1)
        callee = substr(text, RSTART + 1, RLENGTH - 2)
        target = substr(text, RSTART, RLENGTH - 1)
        count = split_arguments(substr(text, RSTART + RLENGTH), parts)
    }
    fixed = match(head, /\([^()]*\.\.\.\) *$/) ? split(substr(head, RSTART), unused, ",") - 1 : count
    gsub(/\([^()]*\)/, "", head)
    sub(/ +$/, "", head)
    type = last_word(head)
    if (callee ~ /^llvm\./ && callee !~ /\.neon\.v?(ld|st)[1-4]/) { print; return intrinsic(callee, result, type, text, parts) }
    if (callee in declared) output(callee, parts, count)
    is_opaque = callee in declared || target ~ /^ asm / || text ~ /<[0-9]+ x / # a header's intrinsic is not traced
    for (i = 1; i <= count; i++) {
        value = last_word(parts[i])
        words = is_opaque && first_word(parts[i]) == "ptr" && value ~ /^[%@][-A-Za-z0-9_.$]+$/ ? value : "null"
        if (label_of(value) != 0 || words != "null") print "  call void @xrepro_argument(i32 " i ", i32 " label_of(value) ", ptr " words ")"
    }
    words = shape(type, parts, count, fixed)
    if (target ~ /^%/ || (target ~ /^@[^"]/ && callee !~ /^llvm\./ && shape_of[callee] != words))
        print "  call void @xrepro_call(" site("call", "", 5) ", ptr " target ", i64 " words ")"
    if (opcode == "invoke" && match($0, /to label [^ ]+/)) { # its result is seen in a block of its own
        onward = substr($0, RSTART + 3, RLENGTH - 3)
        $0 = substr($0, 1, RSTART + 8) (landing = fresh()) substr($0, RSTART + RLENGTH) "\n" substr(landing, 2) ":"
    }
    print
    value = result != "" && type ~ SCALAR ? as_number(type, result) : 0
    label[result] = emit("call i32 @xrepro_result(" site("call", type) ", i64 " value ")")
    if (callee in declared) stream(callee, parts, count)
    if (onward != "") print "  br " onward
}

function stream(callee, parts, count,    at, size, own, filled) {
    sub(/^__/, "", callee)
    sub(/(64|_unlocked)$/, "", callee)
    at = callee ~ /^(fread|fwrite|fseeko?|lseek)$/ ? 2 : callee ~ /^(read|write)$/ ? 3 : 0
    if (!at || count < 3 || first_word(parts[at]) !~ /^i[0-9]/) return
    size = number_in(parts[at])
    own = label_of(last_word(parts[at]))
    if (count == 4) {
        size = emit("mul i64 " size ", " number_in(parts[3]))
        own = newer(own, label_of(last_word(parts[3])))
    }
    filled = callee ~ /read/ ? pointer(parts[at - 1]) : "ptr null"
    print "  call void @xrepro_stream(" site("step", "i64", 1) ", i64 " size ", i32 " own ", " filled ")"
}

function output(callee, parts, count,    i, size, own) {
    sub(/^__/, "", callee)
    sub(/_(chk|unlocked)$/, "", callee)
    if (callee == "fwrite" && count == 4) {
        size = emit("mul i64 " number_in(parts[2]) ", " number_in(parts[3]))
        own = newer(label_of(last_word(parts[2])), label_of(last_word(parts[3])))
        print "  call void @xrepro_output(i32 " own ", " pointer(parts[1]) ", i64 " size ")"
    } else if (callee == "write" && count == 3) {
        size = number_in(parts[3])
        print "  call void @xrepro_output(i32 " label_of(last_word(parts[3])) ", " pointer(parts[2]) ", i64 " size ")"
    } else if (callee ~ /^([fd]?printf|f?put[sc]|putchar)$/) {
        for (i = 1; i <= count; i++)
            if (first_word(parts[i]) != "ptr") print "  call void @xrepro_output(i32 " label_of(last_word(parts[i])) ", ptr null, i64 0)"
            else if (last_word(parts[i]) ~ /^%/) print "  call void @xrepro_output(i32 0, ptr " last_word(parts[i]) ", i64 0)"
    }
}

function number_in(argument) { return as_number(first_word(argument), last_word(argument)) }

function intrinsic(callee, result, type, text, parts,    size, from, own) {
    if (callee ~ /^llvm\.mem(cpy|move|set)\./) {
        size = number_in(parts[3])
        find_inputs(text)
        from = callee ~ /memset/ ? "ptr null" : pointer(parts[2])
        own = newer(inputs[1], inputs[2])
        print "  call void @xrepro_copy(" site("copy", "") ", " pointer(parts[1]) ", " from ", i64 " size ", i32 " own ")"
    } else if (result != "") {
        compute("add", result, (type ~ SCALAR ? type : "other") " " text)
    }
}

function pointer(argument) {
    sub(/^ *ptr ((noundef|nonnull|align [0-9]+) )*/, "", argument)
    return "ptr " argument
}
