# Goes before instrument.awk, and fits it to rustc's LLVM text. rust_events.c has the functions that it adds.
# A site on line 0 carries labels and is not compared. That is for the standard library, whose work shows at the line
# that called it, and for all that differs between targets by design: addresses, padding, and the niches of enums.

BEGIN {
    LIBRARY = "/library"
    # Crates that only convert between bytes and numbers count as a part of it.
    LIBRARY_FILE = "\"/(rustc|rust/deps|usr)/|/usr/src/rustc-|library/(core|alloc|std|stdarch|test)/"
    LIBRARY_FILE = LIBRARY_FILE "|/vendor/(byteorder|bytemuck|zerocopy)(-[0-9][^/]*)?[/\"]"
    FROM_BYTES = "^(from_ne_bytes|(to|from)_[lb]e|(pod_)?read(_unaligned|_volatile|_[uif][0-9]+)?|transmute_copy|cast)(<|$)"
    NICHE = "[ ,]-(92233720368547|2147483)[0-9]+(,|$)"
    CALLER = "ptr @xrepro_rust_caller"
}

NR == FNR && /!DIFile\(/ && $0 ~ LIBRARY_FILE { $0 = $1 " = !DIFile(filename: \"" LIBRARY "\")" }
NR == FNR && /^define / && match($0, /!dbg ![0-9]+/) { subprogram = substr($0, RSTART + 5, RLENGTH - 5); defined[symbol($0)] = subprogram }
NR == FNR && /!DI(Namespace|Subprogram)\(/ { parent_of[$1] = field("scope", "![0-9]+"); name_of[$1] = quoted("name") }
NR == FNR && /^declare / && match($0, /@"[^"]*"\(/) { declared[substr($0, RSTART + 1, RLENGTH - 2)] = 1 } # an older library's
NR == FNR && /^attributes .* noreturn / { never_returns[$2] = 1 }

NR > FNR && /^define / { signature = $0 }
NR > FNR && is_traced && /^  [^ \]]/ { rust_instruction(); next }

END {
    print "@xrepro_rust_caller = external thread_local global ptr"
    print "declare i32 @xrepro_rust_call(ptr, ptr)"
    print "declare void @xrepro_rust_filled(ptr, ptr, i64, i32 zeroext)"
    print "declare i32 @xrepro_rust_from_bytes(ptr, i64, i32 zeroext)"
    print "declare i32 @xrepro_rust_to_bytes(ptr, ptr, i64, i32 zeroext)"
    print "declare i32 @xrepro_rust_view(ptr, ptr, i64, i64)"
    print "declare i32 @xrepro_rust_compared(ptr, ptr, i64, i32 zeroext)"
    print "declare void @xrepro_rust_random(i64)"
    print "declare void @xrepro_rust_stop(i32 zeroext)"
}

function begin_rust_function(    count, parts, i, scope) {
    printf "%s", entry
    entry = steering = ""
    own_line = 0
    in_library = path == LIBRARY
    returns_number = signature ~ /^define [^@]*noundef/
    is_random = function_name ~ /^hash_one<.*RandomState/
    split("", untyped)
    match(signature, /@[^(]*\(/)
    count = split_arguments(substr(signature, RSTART + RLENGTH), parts)
    for (i = 1; i <= count; i++) if (parts[i] !~ /noundef/) untyped[last_word(parts[i])] = 1
    for (scope = parent_of[defined[symbol(signature)]]; name_of[scope] != ""; scope = parent_of[scope])
        if (name_of[scope] !~ /^.impl#/) function_name = name_of[scope] "::" function_name # a `cfg` shifts their numbers
    signature = ""
    if (!in_library) { outer_caller = emit("load ptr, " CALLER); return }
    function_name = ""
    if (is_random) print "  call void @xrepro_rust_random(i64 1)"
    print "  store i32 0, ptr " (steering_slot = emit("alloca i32"))
}

function rust_instruction(    location, result, opcode, text) {
    if (signature != "") begin_rust_function()
    read_rest()
    if (match($0, /, !dbg ![0-9]+/)) {
        location = substr($0, RSTART + 7, RLENGTH - 7)
        $0 = substr($0, 1, RSTART - 1) substr($0, RSTART + RLENGTH)
        if (!in_library && line_of[location] + 0 && path_of[file_of[scope_of[location]]] != LIBRARY) {
            own_line = line_of[location]; column = column_of[location]; path = path_of[file_of[scope_of[location]]]
        }
    }
    line = own_line
    if ($2 == "=") result = $1
    opcode = result == "" ? $1 : $3
    text = substr($0, index($0, opcode " ") + length(opcode) + 1)
    if (opcode ~ /^(tail|call|invoke)$/) return rust_call(result, text)
    if (opcode == "store" && first_word(text) ~ SCALAR && text !~ /addrspace/) return rust_store(text)
    if (opcode == "ret") return rust_return(text)
    if (opcode == "extractvalue" || (opcode == "load" && text !~ /!noundef/)) untyped[result] = 1
    if (result in untyped || opcode ~ /^(ptrtoint|inttoptr)$/ || text ~ NICHE) line = 0
    if (opcode == "br" && text ~ /^i1 (true|false)/) line = 0 # as for `cfg!`, where the code that follows is what differs
    if (in_library && opcode ~ /^(br|switch)$/) return steer(text)
    if (!in_library || !(opcode in COMPUTES)) return instruction()
    print
    find_inputs(text)
    label[result] = newer(inputs[1], inputs[2])
}

# In the library a branch often chooses the result, as that of `checked_add` or `==`.
function steer(text) {
    find_inputs(substr(text, 1, index(text, ",")))
    if (inputs[1] != 0) print "  store i32 " newer(inputs[1], emit("load i32, ptr " (steering = steering_slot))) ", ptr " steering_slot
    print
}

function or_else(own, other) {
    if (own == 0 || other == 0) return own == 0 ? other : own
    return emit("select i1 " emit("icmp ne i32 " own ", 0") ", i32 " own ", i32 " other)
}

function steered(own) { return steering == "" ? own : or_else(own, emit("load i32, ptr " steering)) }

function rust_return(text) {
    if (!in_library) {
        print "  store ptr " outer_caller ", " CALLER
        if (!returns_number || text ~ /%/) line = 0 # its line is that of the closing brace
        return instruction()
    }
    find_inputs(text)
    if (is_random) print "  call void @xrepro_rust_random(i64 0)"
    text = is_random ? 0 : steered(inputs[1])
    print "  call void @xrepro_return(" site("return", "") ", i64 0, i32 " text ")"
    print
}

# Where a conversion between bytes and numbers is compared.
function charged() { return in_library ? "ptr " emit("load ptr, " CALLER) : site("copy", "i64") }

function rust_store(text,    parts, type, value, own, size) {
    print
    split_arguments(text, parts)
    type = first_word(text)
    value = last_word(parts[1])
    own = steered(label_of(value))
    size = type ~ /^i/ ? int(substr(type, 2) / 8) : 0
    # A small array or struct travels as an integer, which says nothing of its units.
    if (value in untyped && size) {
        line = 0
        print "  call void @xrepro_copy(" site("copy", "") "," parts[2] ", ptr null, i64 " size ", i32 " own ")"
        return
    }
    if (size > 1 && parts[3] == " align 1") own = emit("call i32 @xrepro_rust_to_bytes(" charged() "," parts[2] ", i64 " size ", i32 " own ")")
    if (value !~ /^-?[0-9]/ || parts[1] ~ NICHE) line = 0 # any other value was compared where it was made
    value = as_number(type, substr(parts[1], length(type) + 2))
    print "  call void @xrepro_store(" site("store", type) ", i64 " value "," parts[2] ", i32 " own ", i32 " label_of(last_word(parts[2])) ")"
}

function rust_call(result, text,    callee, name, head, type, parts, count, own, onward, landing, is_from_bytes, size) {
    if (match(text, "(@[-A-Za-z0-9_.$]+|@\"[^\"]*\"|" NAME ")\\(")) {
        head = substr(text, 1, RSTART - 1)
        callee = substr(text, RSTART + 1, RLENGTH - 2)
        count = split_arguments(substr(text, RSTART + RLENGTH), parts)
    }
    if (callee ~ /^llvm\./ || head ~ / asm /) return rust_intrinsic(callee, result)
    if (callee in defined && path_of[file_of[defined[callee]]] == LIBRARY) name = name_of[defined[callee]]
    gsub(/\([^()]*\)| $/, "", head)
    type = head ~ /noundef/ && last_word(head) ~ SCALAR ? last_word(head) : ""
    if (type == "") untyped[result] = 1

    own = in_library ? 0 : emit("call i32 @xrepro_rust_call(" site("call", "", 6) ", " site("copy", "i64", 6) ")")
    if (match(text, /\) #[0-9]+/) && substr(text, RSTART + 2, RLENGTH - 2) in never_returns) print "  call void @xrepro_rust_stop(i32 " steered(own) ")"
    if (name ~ /^new_(display|debug|(low|upp)er_(hex|exp)|binary|octal)/ || (callee in declared && callee ~ /3fmt|2io|\.\.(fmt|io)\.\./)) shown(parts, count)
    if (match(name, /^from_raw_parts(_mut)?<[uif](8|16|32|64|128)>/) && count > 1) {
        gsub(/[^0-9]/, "", name)
        own = or_else(emit("call i32 @xrepro_rust_view(" charged() ", ptr " last_word(parts[1]) ", i64 " number_in(parts[2]) ", i64 " name / 8 ")"), own)
    }
    if (match($0, /to label [^ ]+/)) { # more must follow the result
        onward = substr($0, RSTART + 3, RLENGTH - 3)
        $0 = substr($0, 1, RSTART + 8) (landing = fresh()) substr($0, RSTART + RLENGTH)
    }
    is_from_bytes = type ~ /^[ifd]/ && (in_library ? name == "from_ne_bytes" : (name "<") ~ FROM_BYTES)
    if (type == "" || name != "") line = 0
    instruction()
    line = own_line
    if (onward != "") print substr(landing, 2) ":"

    if (is_from_bytes) label[result] = emit("call i32 @xrepro_rust_from_bytes(" (in_library ? charged() : site("call", type)) ", i64 " as_number(type, result) ", i32 " label_of(result) ")")
    else if (name != "" && type != "" && !in_library) label[result] = emit("call i32 @xrepro_value(" site("call", type) ", i64 " as_number(type, result) ", i32 " label_of(result) ", i32 0)")
    else if (callee ~ /^(mem|b)cmp$/ && count == 3) label[result] = emit("call i32 @xrepro_rust_compared(" parts[1] "," parts[2] ", i64 " number_in(parts[3]) ", i32 " label_of(result) ")")
    else if (type == "" && result != "") label[result] = or_else(label_of(result), own)
    else if (name != "" && own != 0 && match(parts[1], /sret\(\[[0-9]+/)) {
        size = substr(parts[1], RSTART + 6, RLENGTH - 6)
        print "  call void @xrepro_rust_filled(" site("call", "", 7) ", ptr " last_word(parts[1]) ", i64 " size ", i32 " own ")"
    }
    if (onward != "") print "  br " onward
}

# The standard library's own code formats and writes, so the trail of such an argument ends here.
function shown(parts, count,    i, size) {
    for (i = 1; i <= count; i++) {
        if (parts[i] ~ /^ *i[0-9]/) print "  call void @xrepro_output(i32 " label_of(last_word(parts[i])) ", ptr null, i64 0)"
        if (parts[i] !~ /^ *ptr .*readonly.* %[0-9]+$/) continue
        if (match(parts[i], /dereferenceable\([0-9]+/)) size = substr(parts[i], RSTART + 16, RLENGTH - 16)
        else size = i < count && parts[i + 1] ~ /^ *i(32|64) / ? number_in(parts[i + 1]) : 0
        print "  call void @xrepro_output(i32 0, ptr " last_word(parts[i]) ", i64 " size ")"
    }
}

# Arithmetic that is checked for overflow gives a pair, of which the first is compared.
function rust_intrinsic(callee, result,    type, value) {
    line = 0
    instruction()
    line = own_line
    if (in_library || callee !~ /\.with\.overflow\.i[0-9]+$/) return
    type = substr(callee, match(callee, /i[0-9]+$/))
    label[value = emit("extractvalue { " type ", i1 } " result ", 0")] = label_of(result)
    compute("add", value, type " " value)
    label[result] = label[value]
}
