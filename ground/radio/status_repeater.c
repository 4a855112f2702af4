#include "ground/radio/status_repeater.h"

#include <string.h>

/* Room that goes unused is saved for no longer than this, which limits a burst. */
enum { SAVED_ROOM_MS = 200 };

enum { PARKED_PERIOD_MS = 2000, NEWS_HEAD_START_MS = 1000, FRAMING_BYTES = 4 };

/* The first news of an unbidden descent is repeated at once, and again in case it is lost. */
enum { DESCENT_WARNINGS = 3 };

void status_repeater_hear(struct status_repeater *repeater, size_t radio,
                          const struct mesh_message *message, const uint8_t *datagram,
                          size_t length)
{
    const struct mesh_status *status = &message->status;
    struct kept_status *kept = &repeater->statuses[message->sender_id];

    if (repeater->fleet->config->pairs.count < 2) {
        return;
    }
    kept->is_news |= status->order_id != kept->order_id || status->mode != kept->mode ||
                     status->intent.state != kept->intent || status->descent.cause != DESCENT_NONE;
    if (status->descent.cause != DESCENT_NONE && !kept->is_descending) {
        kept->warnings_left = DESCENT_WARNINGS;
    }
    kept->is_descending = status->descent.cause != DESCENT_NONE;
    kept->order_id = status->order_id;
    kept->mode = status->mode;
    kept->intent = status->intent.state;
    kept->is_parked = status->landed && status->intent.state == INTENT_NONE;
    kept->radio = radio;
    kept->length = length;
    memcpy(kept->datagram, datagram, length);
}

void status_repeater_count_sent(struct status_repeater *repeater, size_t length)
{
    int64_t earliest_us = 1000 * (repeater->fleet->now_ms - SAVED_ROOM_MS);

    if (repeater->busy_until_us < earliest_us) {
        repeater->busy_until_us = earliest_us;
    }
    repeater->busy_until_us += (int64_t)(length + FRAMING_BYTES) * 1000000 / PAIRS_BYTES_PER_S;
}

static int64_t due_ms(const struct kept_status *kept)
{
    if (kept->warnings_left > 0) {
        return 0;
    }
    if (kept->is_news) {
        return kept->repeated_ms - NEWS_HEAD_START_MS;
    }
    return kept->repeated_ms + (kept->is_parked ? PARKED_PERIOD_MS : 0);
}

static struct kept_status *find_most_overdue(struct status_repeater *repeater)
{
    const struct fleet_state *fleet = repeater->fleet;
    struct kept_status *chosen = NULL;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        struct kept_status *kept = &repeater->statuses[vehicle->id];
        if (kept->length && due_ms(kept) <= fleet->now_ms &&
            (!chosen || due_ms(kept) < due_ms(chosen))) {
            chosen = kept;
        }
    }
    return chosen;
}

/* A late radio is spared, so that its queue drains and its vehicle's orders get through. */
void status_repeater_send(struct status_repeater *repeater)
{
    const struct ground_pairs *pairs = &repeater->fleet->config->pairs;
    int64_t now_ms = repeater->fleet->now_ms;
    struct kept_status *kept;

    while (pairs->count > 1 && repeater->busy_until_us <= 1000 * now_ms &&
           (kept = find_most_overdue(repeater))) {
        for (size_t radio = 0; radio < pairs->count; radio++) {
            if (radio != kept->radio && !radio_watch_is_late(repeater->watch, radio)) {
                pairs->send(pairs->context, radio, kept->datagram, kept->length);
            }
        }
        status_repeater_count_sent(repeater, kept->length);
        kept->length = 0;
        kept->repeated_ms = now_ms;
        kept->is_news = false;
        kept->warnings_left -= kept->warnings_left > 0;
    }
}
