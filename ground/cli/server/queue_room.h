/* Keeps room on the disk for the private broker's queue. mosquitto holds its queue in memory, and
 * writes it to a new file as it stops. If the disk is full then, mosquitto exits as if all were
 * well, and the queue is lost. A full disk is also when the queue is longest, because ingest can
 * store nothing. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "core/base/error.h"

/* A zeroed struct holds no room. */
struct queue_room {
    bool is_open;
    int fd; /* a file without a name, so its room is also given back if we are killed */
    int64_t bytes;
    int64_t grow_ms;
};

/* Call it before the broker starts. A save that a full disk has cut short would keep mosquitto from
 * starting, so such a file is trimmed to its last whole record. */
void queue_room_mend_save(void);

/* Call often. Reserves room, and reserves more when more of the disk has become free. */
void queue_room_reserve(struct queue_room *room);

/* Gives the room back, and waits a while for the user if the queue needs still more. Call it just
 * before the broker stops, when our other programs can no longer use the room up. */
void queue_room_release(struct queue_room *room, pid_t broker);

/* Call it after the broker has stopped. Fails if the broker did not save its whole queue. */
bool queue_room_check_saved(struct error *err);
