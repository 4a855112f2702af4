#include "core/base/clock.h"

#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/loop.h"

/* After a crash the programs may have run this long, in real time, past the last save. */
enum { UNSAVED_MARGIN_MS = 2 * CLOCK_SAVE_PERIOD_MS };

/* How far a paced clock may run past a program's waking time. That is still within a radio slot. */
enum { LEAD_MS = 25 };

enum { MAX_MEMBERS = 128, HELD_WAIT_US = 500, NO_PACE = -1 };

struct pace_member {
    _Atomic pid_t pid;        /* 0 if the place is free */
    _Atomic int64_t limit_us; /* the clock waits here for the program; 0 if it does not wait */
    _Atomic bool is_waiting;  /* in clock_wait */
};

/* There is no lock, because a program may be stopped or killed at any moment. */
struct pace {
    int id;
    _Atomic int64_t lost_us;    /* simulated time, spent standing still */
    _Atomic int64_t reached_us; /* the latest time that any program has read */
    _Atomic int64_t member_count;
    struct pace_member members[MAX_MEMBERS];
};

static int64_t read_us(clockid_t source)
{
    struct timespec now;

    clock_gettime(source, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t monotonic_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

int64_t monotonic_ms(void)
{
    return monotonic_us() / 1000;
}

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

static int64_t paced_us(struct pace *pace, int64_t unpaced_us, bool *is_held)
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

static int64_t now_us(const struct clock *clock, bool *is_held)
{
    if (!clock->simulated) {
        return read_us(CLOCK_REALTIME);
    }
    double elapsed_us = (double)(monotonic_us() - clock->epoch_monotonic_us);
    int64_t unpaced_us = clock->epoch_ms * 1000 + (int64_t)(elapsed_us * clock->rate);
    return clock->pace ? paced_us(clock->pace, unpaced_us, is_held) : unpaced_us;
}

int64_t clock_now_ms(const struct clock *clock)
{
    return now_us(clock, &(bool){ false }) / 1000;
}

/* Returns NULL if every place is taken. */
static struct pace_member *join(struct pace *pace)
{
    for (int64_t i = 0; i < MAX_MEMBERS; i++) {
        if (atomic_compare_exchange_strong(&pace->members[i].pid, &(pid_t){ 0 }, getpid())) {
            raise_to(&pace->member_count, i + 1);
            return &pace->members[i];
        }
    }
    return NULL;
}

void clock_wait(struct clock *clock, struct pollfd *watched, size_t count, int64_t wake_ms)
{
    if (clock->pace && !clock->member) {
        clock->member = join(clock->pace);
    }
    if (clock->member) {
        clock->member->limit_us = wake_ms < INT64_MAX / 2000 ? (wake_ms + LEAD_MS) * 1000 : 0;
        clock->member->is_waiting = true;
    }
    bool is_held = false;
    double ahead_us = (double)wake_ms * 1000 - (double)now_us(clock, &is_held);
    double wait_us = ahead_us > 0 ? fmax(ahead_us / clock->rate, is_held ? HELD_WAIT_US : 0) : 0;

    loop_wait(watched, count, (int64_t)fmin(ceil(wait_us), INT32_MAX));
    if (clock->member) {
        clock->member->is_waiting = false;
    }
}

static bool attach_pace(struct clock *clock, int id, struct error *err)
{
    void *shared = shmat(id, NULL, 0);

    if ((intptr_t)shared == -1) {
        return FAIL_ERRNO(err, "cannot share the clock of a running simulation");
    }
    clock->pace = shared;
    return true;
}

/* The memory is marked for removal at once, so it goes with the last program, however that ends.
 * Until then, Linux lets other programs attach it. */
static bool create_pace(struct clock *clock, struct error *err)
{
    int id = shmget(IPC_PRIVATE, sizeof *clock->pace, 0600);

    if (id < 0) {
        return FAIL_ERRNO(err, "cannot make shared memory for the simulated clock");
    }
    bool ok = attach_pace(clock, id, err);
    shmctl(id, IPC_RMID, NULL);
    if (ok) {
        clock->pace->id = id;
    }
    return ok;
}

static bool load(const char *path, struct clock *clock, int64_t *reached_ms, int *pace_id,
                 struct error *err)
{
    struct buffer text = { 0 };
    json_int_t epoch_ms = 0;
    json_int_t epoch_monotonic_us = 0;
    json_int_t reached = 0;
    double rate = 0;

    bool ok = file_read(path, 4096, &text, err);
    json_t *saved = ok ? json_loadb(text.data, text.length, 0, NULL) : NULL;
    bool complete =
        json_unpack(saved, "{s:I, s:I, s:F, s:I, s?i}", "epoch", &epoch_ms, "monotonic",
                    &epoch_monotonic_us, "rate", &rate, "reached", &reached, "pace", pace_id) == 0;
    if (ok && (!complete || rate <= 0)) {
        ok = FAIL(err, ERROR_INVALID, "bad_clock", "%s does not hold a simulated clock", path);
    }
    *clock = (struct clock){ true, rate, epoch_ms, epoch_monotonic_us, .pace = NULL };
    *reached_ms = reached;
    json_decref(saved);
    buffer_free(&text);
    return ok;
}

bool clock_open(struct clock *clock, const char *path, struct error *err)
{
    int64_t reached_ms;
    int pace_id = NO_PACE;

    *clock = (struct clock){ .rate = 1 };
    return !path || (load(path, clock, &reached_ms, &pace_id, err) &&
                     (pace_id == NO_PACE || attach_pace(clock, pace_id, err)));
}

bool clock_open_steady(struct clock *clock, const char *path, struct error *err)
{
    /* The clock starts far from 0, so that a timestamp that was never set seems long past. */
    *clock = (struct clock){ true, 1, INT32_MAX, monotonic_us(), .pace = NULL };
    return !path || clock_open(clock, path, err);
}

bool clock_start(struct clock *clock, const char *path, double rate, bool is_paced,
                 struct error *err)
{
    struct clock previous;
    int64_t reached_ms;
    int64_t start_ms = read_us(CLOCK_REALTIME) / 1000;

    if (load(path, &previous, &reached_ms, &(int){ NO_PACE }, err)) {
        reached_ms += (int64_t)(UNSAVED_MARGIN_MS * previous.rate);
        start_ms = reached_ms > start_ms ? reached_ms : start_ms;
    } else if (err->kind != ERROR_NOT_FOUND) {
        return false;
    }
    *clock = (struct clock){ true, rate, start_ms, monotonic_us(), .pace = NULL };
    return (!is_paced || create_pace(clock, err)) && clock_save(clock, path, err);
}

bool clock_save(const struct clock *clock, const char *path, struct error *err)
{
    json_t *saved =
        json_pack("{s:I, s:I, s:f, s:I, s:i}", "epoch", (json_int_t)clock->epoch_ms, "monotonic",
                  (json_int_t)clock->epoch_monotonic_us, "rate", clock->rate, "reached",
                  (json_int_t)clock_now_ms(clock), "pace", clock->pace ? clock->pace->id : NO_PACE);
    char *text = json_to_text(saved);
    bool ok = file_replace(path, text, err);

    free(text);
    json_decref(saved);
    return ok;
}
