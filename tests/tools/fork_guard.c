/* Linked into every program of the sanitized build. glibc holds its allocator's locks across a
 * fork, so the child of a threaded program can allocate. GCC 12's ASan does not, and a child hangs
 * if another thread was allocating at that moment. These wrappers give ASan the same guarantee. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The wrappers are first called before ASan has started. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

/* Allocations share the lock, and a fork has it alone. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local int depth;

UNCHECKED static void enter(void)
{
    if (depth++ == 0) {
        pthread_rwlock_rdlock(&lock);
    }
}

UNCHECKED static void leave(void)
{
    if (--depth == 0) {
        pthread_rwlock_unlock(&lock);
    }
}

static void before_fork(void)
{
    depth++;
    pthread_rwlock_wrlock(&lock);
}

static void after_fork_in_child(void)
{
    depth--;
    lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(before_fork, leave, after_fork_in_child);
}

// NOLINTBEGIN(bugprone-*,cert-*,readability-inconsistent-*): the names are ASan's and glibc's.
#define GUARDED(type, name, parameters, ...)                                                       \
    type __interceptor_##name parameters;                                                          \
    UNCHECKED type name parameters                                                                 \
    {                                                                                              \
        enter();                                                                                   \
        type result = __interceptor_##name(__VA_ARGS__);                                           \
        leave();                                                                                   \
        return result;                                                                             \
    }

GUARDED(void *, malloc, (size_t size), size)
GUARDED(void *, calloc, (size_t count, size_t size), count, size)
GUARDED(void *, realloc, (void *old, size_t size), old, size)
GUARDED(void *, reallocarray, (void *old, size_t count, size_t size), old, count, size)
GUARDED(char *, strdup, (const char *text), text)
GUARDED(char *, strndup, (const char *text, size_t size), text, size)

void __interceptor_free(void *old);

UNCHECKED void free(void *old)
{
    enter();
    __interceptor_free(old);
    leave();
}
// NOLINTEND(bugprone-*,cert-*,readability-inconsistent-*)
