/* Mach's calls for memory (xnu, vm_user.c). The mach_vm ones take the same arguments. */
#include "code_memory/code_memory.h"
#include "threads/threads.h"
WITHOUT_PROTOTYPES

#define ALSO_MACH(name) __typeof__(mac_##name) mac_mach_##name __attribute__((alias("mac_" #name)));
#define KNOWN_FLAGS (MAC_VM_FLAGS_ANYWHERE | MAC_VM_FLAGS_OVERWRITE | MAC_VM_FLAGS_RANDOM_ADDR | MAC_VM_FLAGS_ALIAS_MASK)

struct mapping { uintptr_t start, end; int protection; };

static uintptr_t page_of(uintptr_t address) { return address & -whole_pages(1); }
static size_t span(uintptr_t address, size_t size) { return whole_pages(address + size - page_of(address)); }

/* The first that ends after the address. Its end is 0 if there is none. */
static struct mapping find_mapping(uintptr_t address) {
    struct mapping each = {0};
    char access[5];
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) not_modelled("the list of a process's memory, without /proc");
    while (each.end <= address && fscanf(maps, "%lx-%lx %4s%*[^\n]", &each.start, &each.end, access) == 3) continue;
    fclose(maps);
    each.protection = (access[0] == 'r') * PROT_READ | (access[1] == 'w') * PROT_WRITE | (access[2] == 'x') * PROT_EXEC;
    return each.end > address ? each : (struct mapping){0};
}

bool is_executable(uintptr_t address) { return find_mapping(address).protection & PROT_EXEC; }

mac_kern_return_t mac_vm_map(mac_vm_map_t task UNUSED, mac_vm_address_t *address, mac_vm_size_t size, mac_vm_address_t mask, int flags,
                             mac_mem_entry_name_port_t object, mac_vm_offset_t offset UNUSED, mac_boolean_t copy UNUSED,
                             mac_vm_prot_t protection, mac_vm_prot_t most UNUSED, mac_vm_inherit_t inheritance) {
    if (object || flags & ~KNOWN_FLAGS) not_modelled("vm_map of an object, or with the flags %#x", flags);
    if (!size) return MAC_KERN_INVALID_ARGUMENT;
    void *wanted = (void *)page_of(*address), *place = wanted;
    bool is_anywhere = flags & MAC_VM_FLAGS_ANYWHERE, is_reserved = is_anywhere || !(flags & MAC_VM_FLAGS_OVERWRITE);
    size = whole_pages(size);
    if (is_reserved && (place = reserve((uintptr_t)wanted, size, whole_pages(mask + 1))) == MAP_FAILED) return MAC_KERN_NO_SPACE;
    if (!is_anywhere && place != wanted) return munmap(place, size), MAC_KERN_NO_SPACE;
    int sharing = inheritance == MAC_VM_INHERIT_SHARE ? MAC_MAP_SHARED : MAC_MAP_PRIVATE;
    if (mac_mmap(place, size, protection, sharing | MAC_MAP_ANON | MAC_MAP_FIXED, -1, 0) == MAP_FAILED) return MAC_KERN_PROTECTION_FAILURE;
    return *address = (uintptr_t)place, MAC_KERN_SUCCESS;
}

mac_kern_return_t mac_vm_allocate(mac_vm_map_t task, mac_vm_address_t *address, mac_vm_size_t size, int flags) {
    if (!size || flags & MAC_VM_FLAGS_ANYWHERE) *address = 0;
    return size ? mac_vm_map(task, address, size, 0, flags, 0, 0, false, MAC_VM_PROT_DEFAULT, MAC_VM_PROT_ALL, MAC_VM_INHERIT_COPY) : 0;
}

mac_kern_return_t mac_vm_deallocate(mac_vm_map_t task UNUSED, mac_vm_address_t address, mac_vm_size_t size) {
    return size && mac_munmap((void *)page_of(address), span(address, size)) ? MAC_KERN_INVALID_ARGUMENT : MAC_KERN_SUCCESS;
}

mac_kern_return_t mac_vm_protect(mac_vm_map_t task UNUSED, mac_vm_address_t address, mac_vm_size_t size, mac_boolean_t is_maximum,
                                 mac_vm_prot_t protection) {
    if (is_maximum) not_modelled("vm_protect of the maximum");
    if (!mac_mprotect((void *)page_of(address), span(address, size), protection)) return MAC_KERN_SUCCESS;
    return program_errno == MAC_EACCES ? MAC_KERN_PROTECTION_FAILURE : MAC_KERN_INVALID_ADDRESS;
}

/* What can change is moved to a file in memory, which both places map. The rest is copied. */
mac_kern_return_t mac_vm_remap(mac_vm_map_t task, mac_vm_address_t *address, mac_vm_size_t size, mac_vm_address_t mask, int flags,
                               mac_vm_map_t source_task UNUSED, mac_vm_address_t source, mac_boolean_t copy, mac_vm_prot_t *protection,
                               mac_vm_prot_t *most, mac_vm_inherit_t inheritance UNUSED) {
    struct mapping from = find_mapping(source);
    if (!from.end || from.start > source) return MAC_KERN_INVALID_ADDRESS;
    if (!(from.protection & PROT_READ)) not_modelled("vm_remap of memory that cannot be read");
    map_whole_pages(source, size);
    size = span(source, size), source = page_of(source);
    int error = mac_vm_map(task, address, size, mask, flags, 0, 0, false, MAC_VM_PROT_DEFAULT, MAC_VM_PROT_ALL, MAC_VM_INHERIT_COPY);
    if (error) return error;
    if (copy || !(from.protection & PROT_WRITE)) {
        memcpy((void *)*address, (void *)source, size), mprotect((void *)*address, size, from.protection);
    } else {
        int file = HIDDEN(memfd_create("remapped", MFD_CLOEXEC));
        if (write(file, (void *)source, size) != (ssize_t)size) not_modelled("vm_remap of %lu bytes", size);
        mac_mmap((void *)source, size, from.protection, MAC_MAP_SHARED | MAC_MAP_FIXED, file, 0);
        mac_mmap((void *)*address, size, from.protection, MAC_MAP_SHARED | MAC_MAP_FIXED, file, 0);
        close_hidden(file);
    }
    return *protection = from.protection, *most = MAC_VM_PROT_ALL, MAC_KERN_SUCCESS;
}

mac_kern_return_t mac_vm_region_64(mac_vm_map_read_t task UNUSED, mac_vm_address_t *address, mac_vm_size_t *size, mac_vm_region_flavor_t flavour,
                                   mac_vm_region_info_t to, mac_mach_msg_type_number_t *count, mac_mach_port_t *object) {
    if (flavour != MAC_VM_REGION_BASIC_INFO_64) not_modelled("vm_region's flavour %d", flavour);
    struct mapping found = find_mapping(*address);
    struct mac_vm_region_basic_info_64 about = {found.protection, MAC_VM_PROT_ALL, .inheritance = MAC_VM_INHERIT_COPY};
    if (*count < sizeof about / 4) return MAC_KERN_INVALID_ARGUMENT;
    if (!found.end) return MAC_KERN_INVALID_ADDRESS;
    memcpy(to, &about, sizeof about), *count = sizeof about / 4;
    return *address = found.start, *size = found.end - found.start, *object = MAC_MACH_PORT_NULL, MAC_KERN_SUCCESS;
}

__typeof__(mac_vm_region_64) mac_mach_vm_region __attribute__((alias("mac_vm_region_64")));
ALSO_MACH(vm_map)
ALSO_MACH(vm_allocate)
ALSO_MACH(vm_deallocate)
ALSO_MACH(vm_protect)
ALSO_MACH(vm_remap)
