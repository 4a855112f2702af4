#include "ground/cli/server/queue_room.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/text.h"
#include "ground/cli/server/broker_files.h"

#define SAVED_QUEUE BROKER_QUEUE_FOLDER "/mosquitto.db"
#define UNFINISHED_QUEUE SAVED_QUEUE ".new"

enum {
    FULL_QUEUE_BYTES = 1 << 30,     /* the limits in BROKER_QUEUE_SETTINGS, with their overhead */
    MAX_IN_MEMORY_BYTES = 32 << 20, /* on a tmpfs, reserved room costs memory */
    SHARE_OF_FREE = 4,
    GROW_STEP_BYTES = 1 << 18,
    GROW_PERIOD_MS = 1000,
    ROOM_WAIT_MS = 45000, /* systemd kills a service that takes 90 s to stop */
    ROOM_POLL_US = 100000,
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t size_of(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? status.st_size : 0;
}

/* mosquitto 2's file has a header that ends with the format's number. Each record then begins with
 * its type and its length. Returns `size` for a file of another format. */
static int64_t measure_whole_records(FILE *file, int64_t size)
{
    enum { FORMAT = 6, FORMAT_OFFSET = 19 };
    uint32_t format;
    uint32_t head[2];
    int64_t whole = FORMAT_OFFSET + sizeof format;

    if (fseeko(file, FORMAT_OFFSET, SEEK_SET) != 0 || fread(&format, sizeof format, 1, file) != 1 ||
        ntohl(format) != FORMAT) {
        return size;
    }
    while (fseeko(file, whole, SEEK_SET) == 0 && fread(head, sizeof head, 1, file) == 1) {
        int64_t end = whole + (int64_t)sizeof head + ntohl(head[1]);
        if (end > size) {
            break;
        }
        whole = end;
    }
    return ferror(file) ? size : whole;
}

void queue_room_mend_save(void)
{
    FILE *file = fopen(SAVED_QUEUE, "re");
    int64_t size = size_of(SAVED_QUEUE);

    if (!file) {
        return;
    }
    int64_t whole = measure_whole_records(file, size);
    fclose(file);
    if (whole < size && truncate(SAVED_QUEUE, whole) == 0) {
        log_error(SAVED_QUEUE " was cut short, so some messages that were waiting are lost");
    }
}

static int64_t free_bytes(void)
{
    struct statfs disk;

    if (statfs(BROKER_QUEUE_FOLDER, &disk) != 0) {
        return 0;
    }
    return (int64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_bsize;
}

static int64_t wanted_bytes(const struct queue_room *room)
{
    struct statfs disk;
    bool is_memory = statfs(BROKER_QUEUE_FOLDER, &disk) == 0 && disk.f_type == TMPFS_MAGIC;

    return smaller(is_memory ? MAX_IN_MEMORY_BYTES : FULL_QUEUE_BYTES,
                   (free_bytes() + room->bytes) / SHARE_OF_FREE);
}

void queue_room_reserve(struct queue_room *room)
{
    char name[] = BROKER_QUEUE_FOLDER "/reserve-XXXXXX";

    if (monotonic_ms() < room->grow_ms) {
        return;
    }
    room->grow_ms = monotonic_ms() + GROW_PERIOD_MS;

    int64_t wanted = wanted_bytes(room);
    if (wanted < room->bytes + GROW_STEP_BYTES) {
        return;
    }
    if (!room->is_open && (room->fd = mkostemp(name, O_CLOEXEC)) >= 0) {
        room->is_open = true;
        unlink(name);
    }
    if (room->is_open && fallocate(room->fd, 0, 0, wanted) == 0) {
        room->bytes = wanted;
        return;
    }
    struct error err;
    error_set_errno(&err, "cannot reserve room on the disk for the broker's queue");
    log_warning("%s", err.message);

    /* A failed attempt keeps the part that fitted, which under a disk quota is all that the user
     * had left. So that part is given back, and there is no further attempt. */
    if (room->is_open && ftruncate(room->fd, room->bytes) != 0) {
        queue_room_release(room, 0);
    }
    room->grow_ms = INT64_MAX;
}

static int64_t kilobytes_after(const char *text, const char *label)
{
    const char *line = strstr(text, label);

    return line ? strtoll(line + strlen(label), NULL, 10) : 0;
}

/* A message takes more of mosquitto's memory than of its file, so this is an upper limit. */
static int64_t estimate_queue_bytes(pid_t broker)
{
    char *path = text_format("/proc/%d/status", broker);
    struct buffer status = { 0 };
    struct error err;
    int64_t kilobytes =
        file_read(path, BUFSIZ, &status, &err)
            ? kilobytes_after(status.data, "RssAnon:") + kilobytes_after(status.data, "VmSwap:")
            : 0;

    buffer_free(&status);
    free(path);
    return kilobytes << 10;
}

/* Returns the number of bytes that are still lacking. */
static int64_t make_room(pid_t broker)
{
    /* mosquitto deletes the remains of a failed save before it saves again. */
    int64_t lacking = estimate_queue_bytes(broker) - free_bytes() - size_of(UNFINISHED_QUEUE);

    /* The previous save is out of date, but is given up only if that makes enough room. */
    if (lacking > 0 && lacking <= size_of(SAVED_QUEUE) && unlink(SAVED_QUEUE) == 0) {
        return 0;
    }
    return lacking;
}

void queue_room_release(struct queue_room *room, pid_t broker)
{
    int64_t deadline_ms = monotonic_ms() + ROOM_WAIT_MS;

    if (room->is_open) {
        close(room->fd);
    }
    *room = (struct queue_room){ 0 };

    int64_t lacking = broker ? make_room(broker) : 0;
    if (lacking > 0) {
        log_warning("the disk may be too full for the broker's queue; waiting up to %d s for you "
                    "to free %" PRId64 " MB",
                    ROOM_WAIT_MS / 1000, (lacking >> 20) + 1);
    }
    while (lacking > 0 && monotonic_ms() < deadline_ms) {
        loop_wait(NULL, 0, ROOM_POLL_US);
        lacking = make_room(broker);
    }
}

/* mosquitto leaves its new file behind after most failures. It overlooks a failure in the last part
 * of the file, which then shows only as a disk with no room left. */
bool queue_room_check_saved(struct error *err)
{
    return (access(UNFINISHED_QUEUE, F_OK) != 0 && free_bytes() > 0) ||
           FAIL(err, ERROR_UNAVAILABLE, "disk_full",
                "the disk is full, so messages that were waiting at the broker may be lost; "
                "see " DATA_LOG "/broker.log");
}
