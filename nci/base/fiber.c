#include "base/fiber.h"

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define LEAVE_STACK __sanitizer_start_switch_fiber
#define ENTER_STACK __sanitizer_finish_switch_fiber
#define FORGET_STACK __asan_unpoison_memory_region
#else
#define LEAVE_STACK(saved, bottom, size) ((void)(saved), (void)(bottom), (void)(size))
#define ENTER_STACK(saved, bottom, size) ((void)(saved))
#define FORGET_STACK(bottom, size) ((void)(bottom))
#endif

/* Only touched pages cost memory. The guard turns an overflow into a crash. */
#define STACK_SIZE ((size_t)512 * 1024)
#define GUARD_SIZE ((size_t)64 * 1024)

struct fiber {
    ucontext_t own, caller;
    char *mapping;
    const void *caller_stack;
    size_t caller_stack_size;
    void (*fn)(void *);
    void *data;
};

/* makecontext passes only ints. */
static void fiber_main(unsigned high, unsigned low)
{
    struct fiber *fiber = (struct fiber *)(uintptr_t)((uint64_t)high << 32 | low);
    ENTER_STACK(NULL, &fiber->caller_stack, &fiber->caller_stack_size);
    for (;;) {
        fiber->fn(fiber->data);
        fiber_yield(fiber);
    }
}

static char *map_stack(size_t room)
{
    char *mapping = mmap(NULL, room + GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (room > 0)
        munmap(mapping, room);
    mapping += room;
    if (mprotect(mapping, GUARD_SIZE, PROT_NONE) == 0)
        return mapping;
    munmap(mapping, GUARD_SIZE + STACK_SIZE);
    return NULL;
}

struct fiber *fiber_new(size_t room)
{
    char *mapping = map_stack(room);
    if (!mapping)
        return NULL;
    struct fiber *fiber = g_new0(struct fiber, 1);
    fiber->mapping = mapping;
    getcontext(&fiber->own);
    fiber->own.uc_stack.ss_sp = fiber->mapping + GUARD_SIZE;
    fiber->own.uc_stack.ss_size = STACK_SIZE;
    uint64_t address = (uintptr_t)fiber;
    makecontext(&fiber->own, (void (*)(void))fiber_main, 2, (unsigned)(address >> 32),
                (unsigned)address);
    /* ASan forgets a stack's red zones on every switch to a context that names its stack. */
    fiber->own.uc_stack = (stack_t){0};
    return fiber;
}

void fiber_free(struct fiber *fiber)
{
    /* Its last frames never return, and ASan would keep their red zones for the next mapping. */
    FORGET_STACK(fiber->mapping + GUARD_SIZE, STACK_SIZE);
    munmap(fiber->mapping, GUARD_SIZE + STACK_SIZE);
    g_free(fiber);
}

void fiber_prepare(struct fiber *fiber, void (*fn)(void *), void *data)
{
    fiber->fn = fn;
    fiber->data = data;
}

void fiber_resume(struct fiber *fiber)
{
    void *saved = NULL;
    LEAVE_STACK(&saved, fiber->mapping + GUARD_SIZE, STACK_SIZE);
    swapcontext(&fiber->caller, &fiber->own);
    ENTER_STACK(saved, NULL, NULL);
}

void fiber_yield(struct fiber *fiber)
{
    void *saved = NULL;
    LEAVE_STACK(&saved, fiber->caller_stack, fiber->caller_stack_size);
    swapcontext(&fiber->own, &fiber->caller);
    ENTER_STACK(saved, &fiber->caller_stack, &fiber->caller_stack_size);
}
