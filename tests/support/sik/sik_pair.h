/* A model of two SiK radios that have the same NETID, with the timing of the firmware's source.
 * Bytes cross a serial line into one radio's buffer, wait for a transmit window, fly as packets,
 * and leave by the other radio's serial line. Nothing is acknowledged or repeated.
 *
 * It leaves out the search for the other radio, the duty cycle, listen-before-talk, and the command
 * mode, which needs "+++" between two seconds of silence and so cannot follow a SLIP frame. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/random.h"

/* Zeroed, these are the factory's settings. */
struct sik_settings {
    int air_kbit_s; /* AIR_SPEED; 0 for 64 */
    bool has_ecc;   /* ECC=1 */
    bool is_raw;    /* MAVLINK=0 */
    double packet_loss;
};

enum sik_end { SIK_GROUND, SIK_AIR };
enum { SIK_INPUT_BYTES = 1850, SIK_OUTPUT_BYTES = 645 };

/* Bytes on a serial line, or behind it. The last of them has crossed the line at `done_us`. */
struct sik_queue {
    uint8_t bytes[SIK_INPUT_BYTES];
    size_t length;
    int64_t done_us;
};

struct sik_radio {
    struct sik_queue input;
    struct sik_queue output;
    int64_t frame_due_us; /* until then it waits for the rest of a supposed MAVLink frame */
};

struct sik_pair {
    struct sik_settings settings;
    struct random random;
    struct sik_radio radios[2];
    int64_t phase_us;
    int64_t air_free_us;
    int64_t yielded_window; /* the window whose owner had nothing more to send */
    int64_t dropped_bytes;  /* by full buffers */
};

void sik_pair_init(struct sik_pair *pair, struct sik_settings settings, uint64_t seed,
                   int64_t now_us);

/* The times of all calls for one pair must not go backwards. */
void sik_pair_write(struct sik_pair *pair, enum sik_end end, int64_t now_us, const uint8_t *bytes,
                    size_t length);
size_t sik_pair_read(struct sik_pair *pair, enum sik_end end, int64_t now_us,
                     uint8_t bytes[SIK_OUTPUT_BYTES]);
