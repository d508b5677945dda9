/* What llvm-link and llc do, with the LLVM that rustc brings. It comes without those tools, and without headers.
 *   convert text OUT BITCODE...   joins modules, and keeps what the program can reach
 *   convert object OUT TEXT       compiles a module */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INTERNAL_LINKAGE = 8, NO_OPTIMISATION = 0, PIC = 2, DEFAULT_MODEL = 0, OBJECT_FILE = 1, OF_FUNCTION = -1 };
typedef void *Ref;

Ref LLVMContextCreate(void);
void LLVMContextSetDiscardValueNames(Ref context, int discard);
int LLVMCreateMemoryBufferWithContentsOfFile(const char *path, Ref *buffer, char **error);
int LLVMParseIRInContext(Ref context, Ref buffer, Ref *module, char **error);
int LLVMLinkModules2(Ref into, Ref module);
int LLVMPrintModuleToFile(Ref module, const char *path, char **error);
int LLVMStripModuleDebugInfo(Ref module);
const char *LLVMGetTarget(Ref module);
Ref LLVMGetFirstFunction(Ref module);
Ref LLVMGetNextFunction(Ref function);
int LLVMIsDeclaration(Ref global);
const char *LLVMGetValueName2(Ref value, size_t *length);
void LLVMSetLinkage(Ref global, int linkage);
void LLVMSetComdat(Ref global, Ref comdat);
Ref LLVMGetNamedFunction(Ref module, const char *name);
Ref LLVMGetStringAttributeAtIndex(Ref function, unsigned index, const char *name, unsigned length);
const char *LLVMGetStringAttributeValue(Ref attribute, unsigned *length);
Ref LLVMCreatePassBuilderOptions(void);
Ref LLVMRunPasses(Ref module, const char *passes, Ref machine, Ref options);
int LLVMGetTargetFromTriple(const char *triple, Ref *target, char **error);
Ref LLVMCreateTargetMachine(Ref target, const char *triple, const char *cpu, const char *features, int level,
                            int relocation, int model);
int LLVMTargetMachineEmitToFile(Ref machine, Ref module, const char *path, int kind, char **error);

static char *error = "LLVM failed";

static void check(int has_failed) {
    if (!has_failed) return;
    fprintf(stderr, "xrepro: %s\n", error);
    exit(1);
}

static Ref read_module(Ref context, const char *path) {
    Ref buffer, module;
    check(LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error));
    check(LLVMParseIRInContext(context, buffer, &module, &error));
    return module;
}

/* A library may lack some of these targets. */
static void load_targets(void) {
    const char *targets[] = {"X86", "AArch64", "ARM", "SystemZ", "PowerPC", "RISCV", "LoongArch", "Mips", "Sparc"};
    const char *parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"};
    for (size_t target = 0; target < sizeof targets / sizeof *targets; target++)
        for (size_t part = 0; part < sizeof parts / sizeof *parts; part++) {
            char name[64];
            snprintf(name, sizeof name, "LLVMInitialize%s%s", targets[target], parts[part]);
            void (*load)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, name);
            if (load) load();
        }
}

static const char *attribute_of(Ref function, const char *name) {
    unsigned length = 0;
    Ref attribute = function ? LLVMGetStringAttributeAtIndex(function, OF_FUNCTION, name, strlen(name)) : NULL;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";
    return strndup(value, length);
}

static Ref machine_for(Ref module) {
    Ref target, entry = LLVMGetNamedFunction(module, "main");
    const char *triple = LLVMGetTarget(module);
    load_targets();
    check(LLVMGetTargetFromTriple(triple, &target, &error));
    return LLVMCreateTargetMachine(target, triple, attribute_of(entry, "target-cpu"),
                                   attribute_of(entry, "target-features"), NO_OPTIMISATION, PIC, DEFAULT_MODEL);
}

/* Only the standard library is compiled already, and what it calls of a program has `rustc` in its name. */
static void drop_unreachable(Ref module) {
    for (Ref function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        size_t length;
        const char *name = LLVMGetValueName2(function, &length);
        if (LLVMIsDeclaration(function) || strncmp(name, "_R", 2) || strstr(name, "___rustc")) continue;
        LLVMSetLinkage(function, INTERNAL_LINKAGE);
        LLVMSetComdat(function, NULL);
    }
    check(LLVMRunPasses(module, "globaldce", machine_for(module), LLVMCreatePassBuilderOptions()) != NULL);
}

int main(int count, char **words) {
    if (count < 4) return 2;
    int makes_text = !strcmp(words[1], "text");
    Ref context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(context, makes_text); /* a name may have any character, and a number cannot */
    Ref module = read_module(context, words[3]);
    for (int next = 4; next < count; next++) check(LLVMLinkModules2(module, read_module(context, words[next])));
    if (makes_text) {
        drop_unreachable(module);
        check(LLVMPrintModuleToFile(module, words[2], &error));
    } else {
        LLVMStripModuleDebugInfo(module);
        check(LLVMTargetMachineEmitToFile(machine_for(module), module, words[2], OBJECT_FILE, &error));
    }
    return 0;
}
