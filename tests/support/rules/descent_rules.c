#include "tests/support/rules/descent_rules.h"

#include "core/mesh/radio/pairs.h"

/* A neighbour counts as warned once so many datagrams could have reached it, because some are lost.
 * It then needs this long to brake from cruising speed and to move out of the way. */
enum { DATAGRAMS_TO_WARN = 5, REACTION_MS = 6000 };

/* A vehicle that is this near to the ground cannot move sideways. */
static const double LOWEST_MOVE_M = 6;

static bool is_brought_down(const struct aircraft *aircraft)
{
    return aircraft->is_piloted || aircraft->is_forced_down;
}

static bool has_working_computer(const struct aircraft *aircraft)
{
    return aircraft->vehicle && !aircraft->autopilot_cut_off && !aircraft->autopilot_unheard;
}

/* A vehicle in layers can put off a return that its own program began. */
static bool can_give_way(const struct fleet *fleet, const struct aircraft *aircraft)
{
    bool is_returning = aircraft->truth.armed && aircraft->truth.custom_mode == COPTER_RTL;

    return has_working_computer(aircraft) && !is_brought_down(aircraft) &&
           !(is_returning && (fleet->config.shares_heights || aircraft->has_lost_computer)) &&
           vehicle_status(aircraft->vehicle).ready;
}

static bool could_hear(const struct fleet *fleet, const struct aircraft *descending,
                       const struct aircraft *other)
{
    const struct radio_channel *channel = &fleet->channel;

    return has_working_computer(descending) && !channel->antennas[other->id].is_deaf &&
           !channel->antennas[descending->id].is_mute &&
           radio_channel_reaches(channel, descending->id, other->id) &&
           (!fleet->pairs || fleet->ground);
}

/* A vehicle whose program flies it must keep off an aircraft that has said in time where it lies.
 */
static void watch_lying(struct fleet *fleet, const struct aircraft *lying,
                        const struct aircraft *other)
{
    struct descent_warning *warning = &fleet->descent_warnings[lying->id][other->id];

    if (lying->truth.armed || !other->truth.armed || !has_working_computer(other) ||
        other->has_lost_computer || is_brought_down(other)) {
        warning->lying_heard_count = 0;
    } else if (lying->sent_count != warning->lying_sent_count &&
               other->truth.height_m > 2 * LOWEST_MOVE_M && could_hear(fleet, lying, other)) {
        const struct mesh_status status = vehicle_status(lying->vehicle);
        warning->lying_heard_count += mesh_status_is_located(&status);
    }
    warning->lying_sent_count = lying->sent_count;
}

static void watch_pair(struct fleet *fleet, const struct aircraft *descending,
                       const struct aircraft *other)
{
    struct descent_warning *warning = &fleet->descent_warnings[descending->id][other->id];
    const struct radio_channel *channel = &fleet->channel;

    /* With shared heights, a vehicle that nobody hears cannot claim a way out. */
    if (!can_give_way(fleet, other) || other->booted_ms > warning->since_ms ||
        descending->takeoff_count != warning->takeoff_count ||
        (fleet->config.shares_heights &&
         (channel->antennas[other->id].is_mute || channel->antennas[other->id].is_deaf))) {
        *warning = (struct descent_warning){ fleet->now_ms, descending->takeoff_count,
                                             .sent_count = descending->sent_count };
    }
    warning->heard_count +=
        could_hear(fleet, descending, other) && descending->sent_count != warning->sent_count;
    warning->sent_count = descending->sent_count;
    if (warning->heard_count >= DATAGRAMS_TO_WARN && !warning->warned_ms) {
        warning->warned_ms = fleet->now_ms + (fleet->pairs ? PAIRS_NEIGHBOUR_DELAY_MS : 0);
    }
}

void descent_rules_watch(struct fleet *fleet)
{
    FOR_EACH_AIRCRAFT (descending, fleet) {
        if (is_brought_down(descending)) {
            FOR_EACH_AIRCRAFT (other, fleet) {
                watch_lying(fleet, descending, other);
                if (descending->truth.armed) {
                    watch_pair(fleet, descending, other);
                }
            }
        }
    }
}

/* With shared heights, the claim and the pad of a failed vehicle are closed to everybody. They may
 * lie across the only way out. */
static bool has_third_vehicle_failed(const struct fleet *fleet, const struct aircraft *a,
                                     const struct aircraft *b)
{
    for (size_t i = 0; fleet->config.shares_heights && i < fleet->config.vehicle_count; i++) {
        const struct aircraft *third = &fleet->aircraft[i];
        const struct antenna *antenna = &fleet->channel.antennas[third->id];
        if (third != a && third != b && third->truth.armed &&
            (!can_give_way(fleet, third) || antenna->is_deaf || antenna->is_mute)) {
            return true;
        }
    }
    return false;
}

static bool is_beyond_reach(const struct fleet *fleet, const struct aircraft *descending,
                            const struct aircraft *other)
{
    const struct descent_warning *warning = &fleet->descent_warnings[descending->id][other->id];

    return is_brought_down(descending) && warning->lying_heard_count < 2 * DATAGRAMS_TO_WARN &&
           (descending->truth.landed_state == MAV_LANDED_STATE_ON_GROUND || !other->truth.armed ||
            other->truth.height_m < LOWEST_MOVE_M || !warning->warned_ms ||
            fleet->now_ms - warning->warned_ms < REACTION_MS ||
            has_third_vehicle_failed(fleet, descending, other));
}

bool descent_rules_excuse(const struct fleet *fleet, const struct aircraft *a,
                          const struct aircraft *b)
{
    return is_beyond_reach(fleet, a, b) || is_beyond_reach(fleet, b, a);
}
