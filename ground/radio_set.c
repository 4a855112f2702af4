#include "ground/radio_set.h"

static void send_on_one(void *context, size_t radio, const uint8_t *datagram, size_t length)
{
    struct radio_set *set = context;

    radio_send(&set->radios[radio], datagram, length);
}

static void send_on_all(void *context, const uint8_t *datagram, size_t length)
{
    struct radio_set *set = context;

    for (size_t i = 0; i < set->list.count; i++) {
        radio_send(&set->radios[i], datagram, length);
    }
}

static int64_t elapsed_ms(void *context)
{
    const struct radio_set *set = context;

    return radio_elapsed_ms(&set->radios[0]);
}

bool radio_set_open(struct radio_set *set, const char *setting, struct ground_config *config,
                    struct error *err)
{
    struct tdma_schedule *schedule = &config->mesh.schedule;
    int64_t slowest_baud = 0;

    if (!radio_list_parse(&set->list, setting, err)) {
        return false;
    }
    for (size_t i = 0; i < set->list.count; i++) {
        struct channel *channel = &set->radios[i].channel;
        const char *name = set->list.names[i];
        if (!(set->list.count == 1 ? channel_open(channel, name, err)
                                   : channel_start(channel, name, err))) {
            return false;
        }
        if (channel->baud && (!slowest_baud || channel->baud < slowest_baud)) {
            slowest_baud = channel->baud;
        }
    }
    config->mesh.air = (struct mesh_air){ send_on_all, set, elapsed_ms };
    config->pairs = (struct ground_pairs){ set->list.count, send_on_one, set };
    return tdma_prepare(schedule, slowest_baud, err) &&
           pairs_check(set->list.count, schedule, config->limits.shares_heights, err);
}

void radio_set_watch(const struct radio_set *set, struct pollfd watched[PAIRS_MOST])
{
    for (size_t i = 0; i < PAIRS_MOST; i++) {
        watched[i] =
            (struct pollfd){ i < set->list.count ? set->radios[i].channel.fd : -1, POLLIN, 0 };
    }
}

int64_t radio_set_read_clock(struct radio_set *set, const struct clock *clock)
{
    return radio_read_clock(&set->radios[0], clock);
}

struct listener {
    struct ground *ground;
    const struct clock *clock;
    size_t radio;
};

static void hear(void *context, const uint8_t *datagram, size_t length)
{
    const struct listener *listener = context;

    ground_hear(listener->ground, clock_now_ms(listener->clock), listener->radio, datagram, length);
}

void radio_set_serve(struct radio_set *set, const struct pollfd watched[PAIRS_MOST],
                     struct ground *ground, const struct clock *clock)
{
    for (size_t i = 0; i < set->list.count; i++) {
        if (watched[i].revents) {
            radio_receive(&set->radios[i], hear, &(struct listener){ ground, clock, i });
        }
        radio_maintain(&set->radios[i]);
    }
}

static json_t *describe_problem(const struct radio *radio, struct ground_radio_state state)
{
    const char *problem = radio_problem(radio);

    if (!problem && state.is_late) {
        return json_sprintf(
            "the radio at %s is over half a second late: raise its air speed or duty "
            "cycle, or raise slot-ms",
            radio->channel.target);
    }
    return json_string(problem);
}

json_t *radio_set_describe(const struct radio_set *set, const struct ground *ground)
{
    json_t *radios = json_array();

    for (size_t i = 0; i < set->list.count; i++) {
        struct ground_radio_state state = ground_radio_state(ground, i);
        uint32_t own_vehicle_id = set->list.count > 1 ? state.vehicle_id : 0;
        json_array_append_new(radios,
                              json_pack("{s:s, s:o*, s:o*}", "link", set->list.names[i], "droneId",
                                        json_integer_unless_zero(own_vehicle_id), "problem",
                                        describe_problem(&set->radios[i], state)));
    }
    return radios;
}
