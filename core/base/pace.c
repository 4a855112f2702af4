#include "core/base/pace.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

/* How far a paced clock may run past a program's waking time. That is still within a radio slot. */
enum { LEAD_MS = 25 };

enum { MAX_MEMBERS = 128 };

struct pace_member {
    _Atomic pid_t pid;        /* 0 if the place is free */
    _Atomic int64_t limit_us; /* the clock waits here for the program; 0 if it does not wait */
    _Atomic bool is_waiting;
};

/* There is no lock, because a program may be stopped or killed at any moment. */
struct pace {
    int id;
    _Atomic int64_t lost_us;    /* simulated time, spent standing still */
    _Atomic int64_t reached_us; /* the latest time that any program has read */
    _Atomic int64_t member_count;
    struct pace_member members[MAX_MEMBERS];
};

/* Returns the value that results. */
static int64_t raise_to(_Atomic int64_t *shared, int64_t least)
{
    int64_t value = *shared;

    while (value < least && !atomic_compare_exchange_weak(shared, &value, least)) {
        /* The failed exchange has read the value again. */
    }
    return value < least ? least : value;
}

/* The letter that ps shows for a process, and X if there is no such process. */
static char process_state(pid_t pid)
{
    char text[64];

    snprintf(text, sizeof text, "/proc/%d/stat", (int)pid);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return 'X';
    }
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return (char)(name_end ? name_end[2] : 'X');
}

/* A program that is stopped, dead or blocked is a fault that the rest of the fleet must notice. */
static bool is_worth_waiting_for(struct pace_member *member, int64_t limit_us)
{
    bool was_waiting = member->is_waiting;
    pid_t pid = member->pid;
    char state = process_state(pid);

    if (state == 'R' || state == 'D') {
        return true;
    }
    if (state == 'S') {
        return was_waiting || member->is_waiting;
    }
    if (atomic_compare_exchange_strong(&member->limit_us, &limit_us, 0) &&
        (state == 'X' || state == 'Z')) {
        atomic_compare_exchange_strong(&member->pid, &pid, 0);
    }
    return false;
}

int64_t pace_time_us(struct pace *pace, int64_t unpaced_us, bool *is_held)
{
    int64_t time_us = unpaced_us - pace->lost_us;

    for (int64_t i = 0; i < pace->member_count; i++) {
        int64_t limit_us = pace->members[i].limit_us;
        if (limit_us && limit_us < time_us && is_worth_waiting_for(&pace->members[i], limit_us)) {
            time_us = limit_us;
            *is_held = true;
        }
    }
    time_us = raise_to(&pace->reached_us, time_us);
    raise_to(&pace->lost_us, unpaced_us - time_us);
    return time_us;
}

struct pace_member *pace_join(struct pace *pace)
{
    for (int64_t i = 0; i < MAX_MEMBERS; i++) {
        if (atomic_compare_exchange_strong(&pace->members[i].pid, &(pid_t){ 0 }, getpid())) {
            raise_to(&pace->member_count, i + 1);
            return &pace->members[i];
        }
    }
    return NULL;
}

void pace_begin_wait(struct pace_member *member, int64_t wake_ms)
{
    member->limit_us = wake_ms < INT64_MAX / 2000 ? (wake_ms + LEAD_MS) * 1000 : 0;
    member->is_waiting = true;
}

void pace_end_wait(struct pace_member *member)
{
    member->is_waiting = false;
}

bool pace_attach(int id, struct pace **pace, struct error *err)
{
    void *shared = shmat(id, NULL, 0);

    if ((intptr_t)shared == -1) {
        return FAIL_ERRNO(err, "cannot share the clock of a running simulation");
    }
    *pace = shared;
    return true;
}

/* The memory is marked for removal at once, so it goes with the last program, however that ends.
 * Until then, Linux lets other programs attach it. */
bool pace_create(struct pace **pace, struct error *err)
{
    int id = shmget(IPC_PRIVATE, sizeof **pace, 0600);

    if (id < 0) {
        return FAIL_ERRNO(err, "cannot make shared memory for the simulated clock");
    }
    bool ok = pace_attach(id, pace, err);
    shmctl(id, IPC_RMID, NULL);
    if (ok) {
        (*pace)->id = id;
    }
    return ok;
}

int pace_id(const struct pace *pace)
{
    return pace->id;
}
