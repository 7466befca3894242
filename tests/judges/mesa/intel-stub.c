/* A stand-in i915 device inside one process, which is enough for Mesa's Intel driver to compile
 * pipelines. Debian packages such a stand-in for the other GPUs, but none for Intel's.
 *
 * Nothing is ever executed. The device is a sparse memory file, and each buffer is a range of it.
 * INTEL_STUB_PCI_ID, in hexadecimal, says which GPU it claims to be. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* libdrm's structures, as far as the driver reads them. */
struct bus {
    uint16_t domain;
    uint8_t bus, device, function;
};
struct pci {
    uint16_t vendor, device, subvendor, subdevice;
    uint8_t revision;
};
struct device {
    char **nodes;
    int available_nodes, bus_type;
    struct bus *bus;
    struct pci *pci;
};
struct version {
    int major, minor, patch, name_length;
    char *name;
    int date_length;
    char *date;
    int text_length;
    char *text;
};

enum { INTEL_VENDOR = 0x8086, RENDER_NODE = 2, MOST_BUFFERS = 1 << 16, BUFFER_ALIGNMENT = 1 << 16 };

/* From the kernel's drm.h and i915_drm.h. */
enum { QUERY_TOPOLOGY = 1, QUERY_GEOMETRY = 6, CONTEXT_GTT_SIZE = 3 };
enum ioctl_number {
    GET_CAP = 0x0c,
    PRIME_TO_FD = 0x2d,
    GETPARAM = 0x46,
    GEM_CREATE = 0x5b,
    GEM_MMAP_OFFSET = 0x64,
    CONTEXT_CREATE = 0x6d,
    GEM_USERPTR = 0x73,
    CONTEXT_GETPARAM = 0x74,
    PERF_OPEN = 0x76,
    PERF_REMOVE_CONFIG = 0x78,
    QUERY = 0x79,
    GEM_CREATE_EXT = 0x7c,
    SYNCOBJ_CREATE = 0xbf,
};

static char path[] = "intel-stub";
static char *nodes[] = {path, path, path};
static struct bus bus = {0, 0, 2, 0};
static struct pci pci = {.vendor = INTEL_VENDOR};
static struct device device = {nodes, 1 << RENDER_NODE, 0, &bus, &pci};
static struct version version = {1, 6, 0, 4, "i915", 0, "", 0, ""};

static uint64_t buffer_offsets[MOST_BUFFERS];
static uint64_t bytes_used;
static uint32_t last_handle;

__attribute__((constructor)) static void choose_gpu(void) {
    const char *id = getenv("INTEL_STUB_PCI_ID");
    if (id)
        pci.device = strtoul(id, NULL, 16);
}

int drmGetDevices2(uint32_t flags, struct device **devices, int most) {
    if (devices && most)
        *devices = &device;
    return 1;
}

int drmGetDevice2(int fd, uint32_t flags, struct device **found) {
    *found = &device;
    return 0;
}

struct version *drmGetVersion(int fd) { return &version; }
void drmFreeDevices(struct device **devices, int count) {}
void drmFreeDevice(struct device **one) {}
void drmFreeVersion(struct version *one) {}

int open64(const char *name, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    if (strcmp(name, path))
        return syscall(SYS_openat, AT_FDCWD, name, flags, mode);
    int fd = memfd_create(path, MFD_CLOEXEC);
    return ftruncate(fd, 1L << 40) ? -1 : fd;
}

static uint32_t new_buffer(uint64_t size) {
    uint64_t padded = (size + BUFFER_ALIGNMENT - 1) / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT;
    uint32_t handle = __sync_add_and_fetch(&last_handle, 1) % MOST_BUFFERS;
    buffer_offsets[handle] = __sync_fetch_and_add(&bytes_used, padded);
    return handle;
}

/* Of the kernel's queries only the topology is answered: one slice of six subslices, each of
 * sixteen units. An item is the query's number, the answer's length, and where to put the answer. */
static int answer_query(uint64_t *item) {
    static const uint16_t topology[] = {
        0, 1, 6, 16, 1, 1, 2, 2, 0x3f01, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff,
    };
    if (item[0] != QUERY_TOPOLOGY && item[0] != QUERY_GEOMETRY) {
        errno = EINVAL;
        return -1;
    }
    if (item[2])
        memcpy((void *)item[2], topology, sizeof topology);
    *(int32_t *)&item[1] = sizeof topology;
    return 0;
}

int ioctl(int fd, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);

    /* Each request's structure, seen as fields of 32 and of 64 bits. */
    uint32_t *u32 = argument;
    uint64_t *u64 = argument;

    /* Exporting a dma-buf's sync file. */
    if (_IOC_TYPE(request) == 'b') {
        u32[1] = dup(fd);
        return 0;
    }
    if (_IOC_TYPE(request) != 'd')
        return syscall(SYS_ioctl, fd, request, argument);

    switch (_IOC_NR(request)) {
    case GET_CAP:
        u64[1] = 1;
        break;
    case PRIME_TO_FD:
        u32[2] = dup(fd);
        break;
    case SYNCOBJ_CREATE:
    case CONTEXT_CREATE:
        u32[0] = new_buffer(0);
        break;
    case GETPARAM:
        /* Every feature is there, and mapping is at version 4. */
        *(int *)u64[1] = 4;
        break;
    case GEM_CREATE:
    case GEM_CREATE_EXT:
        u32[2] = new_buffer(u64[0]);
        break;
    case GEM_USERPTR:
        u32[5] = new_buffer(0);
        break;
    case GEM_MMAP_OFFSET:
        u64[1] = buffer_offsets[u32[0] % MOST_BUFFERS];
        break;
    case QUERY:
        return answer_query((uint64_t *)u64[1]);
    case CONTEXT_GETPARAM:
        u64[2] = u64[1] == CONTEXT_GTT_SIZE ? 1UL << 48 : 0;
        break;
    case PERF_OPEN ... PERF_REMOVE_CONFIG:
        errno = EINVAL;
        return -1;
    }
    return 0;
}
