#include "ground/virtual_fleet/fleet.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"

enum { START_UP_MS = 10000, ANSWER_PERIOD_MS = 1000 };

enum { GROUND_ANTENNA = 0 };

struct datagram {
    size_t length;
    uint8_t bytes[MESH_MAX_DATAGRAM];
};

static void put_on_air(void *antenna, const uint8_t *bytes, size_t length)
{
    struct datagram datagram = { .length = length };

    memcpy(datagram.bytes, bytes, length);
    buffer_append(antenna, &datagram, sizeof datagram);
}

static struct mesh_config mesh_of(const struct virtual_fleet *fleet, size_t antenna_id)
{
    return (struct mesh_config){ fleet->config.schedule,
                                 .air = { put_on_air, .context = &fleet->antennas[antenna_id] } };
}

static void discard_line(const char *line)
{
    (void)line;
}

bool virtual_fleet_open(struct virtual_fleet *fleet, const struct virtual_config *config,
                        struct error *err)
{
    *fleet = (struct virtual_fleet){
        .config = *config,
        .now_ms = VIRTUAL_START_MS,
        .aircraft = memory_new(config->vehicle_count, sizeof *fleet->aircraft),
        .antennas = memory_new(config->vehicle_count + 1, sizeof *fleet->antennas),
    };
    log_redirect(discard_line);
    for (uint32_t id = 1; id <= config->vehicle_count; id++) {
        virtual_aircraft_open(&fleet->aircraft[id - 1], &fleet->config, id, mesh_of(fleet, id),
                              fleet->now_ms);
    }
    return virtual_station_open(&fleet->station, config, mesh_of(fleet, GROUND_ANTENNA),
                                fleet->now_ms, err);
}

void virtual_fleet_close(struct virtual_fleet *fleet)
{
    virtual_station_close(&fleet->station);
    for (size_t i = 0; i < fleet->config.vehicle_count; i++) {
        virtual_aircraft_close(&fleet->aircraft[i]);
    }
    for (size_t id = 0; id <= fleet->config.vehicle_count; id++) {
        buffer_free(&fleet->antennas[id]);
    }
    free(fleet->aircraft);
    free(fleet->antennas);
}

static void deliver(struct virtual_fleet *fleet, size_t sender_id, const struct datagram *sent)
{
    const struct virtual_hooks *hooks = &fleet->config.hooks;

    if (sender_id != GROUND_ANTENNA) {
        ground_hear(fleet->station.ground, fleet->now_ms, 0, sent->bytes, sent->length);
    } else if (hooks->overhear) {
        hooks->overhear(hooks->context, sent->bytes, sent->length);
    }
    for (size_t id = 1; id <= fleet->config.vehicle_count; id++) {
        if (id != sender_id) {
            vehicle_hear_radio(fleet->aircraft[id - 1].vehicle, fleet->now_ms, sent->bytes,
                               sent->length);
        }
    }
}

/* Returns whether the antenna had sent anything. */
static bool empty_antenna(struct virtual_fleet *fleet, size_t antenna_id)
{
    struct buffer *antenna = &fleet->antennas[antenna_id];
    bool has_any = antenna->length > 0;

    for (size_t at = 0; at < antenna->length; at += sizeof(struct datagram)) {
        struct datagram sent;
        memcpy(&sent, antenna->data + at, sizeof sent);
        deliver(fleet, antenna_id, &sent);
    }
    antenna->length = 0;
    return has_any;
}

static int64_t earlier(int64_t a_ms, int64_t b_ms)
{
    return a_ms < b_ms ? a_ms : b_ms;
}

/* Goes straight to the next moment at which anything is due. */
static void step(struct virtual_fleet *fleet, int64_t until_ms)
{
    const struct virtual_hooks *hooks = &fleet->config.hooks;
    int64_t ground_ms = ground_wake_ms(fleet->station.ground, fleet->now_ms);
    bool has_ground_heard = false;

    fleet->now_ms = earlier(until_ms, ground_ms);
    for (size_t i = 0; i < fleet->config.vehicle_count; i++) {
        fleet->now_ms = earlier(fleet->now_ms, virtual_aircraft_wake_ms(&fleet->aircraft[i]));
    }
    for (size_t id = 1; id <= fleet->config.vehicle_count; id++) {
        virtual_aircraft_step(&fleet->aircraft[id - 1], fleet->now_ms);
        has_ground_heard |= empty_antenna(fleet, id);
    }
    if (has_ground_heard || fleet->now_ms == ground_ms) {
        virtual_station_step(&fleet->station, fleet->now_ms);
    }
    empty_antenna(fleet, GROUND_ANTENNA);
    if (hooks->after_step) {
        hooks->after_step(hooks->context);
    }
}

void virtual_fleet_run_for(struct virtual_fleet *fleet, int64_t duration_ms)
{
    for (int64_t until_ms = fleet->now_ms + duration_ms; fleet->now_ms < until_ms;) {
        step(fleet, until_ms);
    }
}

int64_t virtual_fleet_request(struct virtual_fleet *fleet, json_t *request, struct error *err)
{
    struct virtual_station *station = &fleet->station;

    virtual_fleet_run_for(fleet, START_UP_MS);
    virtual_station_request(station, fleet->now_ms, request);
    while (station->is_answer_due) {
        virtual_fleet_run_for(fleet, ANSWER_PERIOD_MS);
    }
    if (!station->mission_id) {
        *err = station->refusal;
    }
    return station->mission_id;
}
