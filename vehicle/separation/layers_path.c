#include "vehicle/separation/layers_path.h"

#include "core/flight/space.h"

enum { PERIOD_MS = 200, LONGEST_STEP_MS = 500 };

static const double INCREMENT_M = 0.25;
static const double ARRIVED_M = 1.5;
static const double STILL_M_S = 0.5;

/* An autopilot flies no faster than it can stop at the position that it was given. A longer lead
 * than this would only let the position run away from an aircraft that is held back by the wind. */
static double longest_lead_m(double speed_m_s)
{
    return 3 + 2 * speed_m_s + 0.3 * speed_m_s * speed_m_s;
}

static void advance_lead(struct guided_path *path, const struct mesh_position *here, double step_s)
{
    double wanted_m =
        fmin(path->lead_m + path->speed_m_s * step_s,
             fmin(path->flown_m + longest_lead_m(path->speed_m_s), guided_path_length_m(path)));

    while (path->lead_m < wanted_m) {
        double next_m = fmin(path->lead_m + INCREMENT_M, wanted_m);
        if (guided_path_corner_cut_m(path, here, next_m) > SPACE_CORNER_M) {
            return;
        }
        path->lead_m = next_m;
    }
}

static bool has_arrived(const struct guided_path *path, const struct autopilot *autopilot)
{
    const struct flight_state *state = &autopilot->state;
    const struct mesh_waypoint *end = &path->corners[path->count - 1].waypoint;

    return path->lead_m >= guided_path_length_m(path) &&
           geo_distance_m(state->place, end->point) < ARRIVED_M &&
           fabs(autopilot_position(autopilot).height_m - end->height_m) <
               GUIDED_PATH_ARRIVED_HEIGHT_M &&
           hypot(hypot(state->north_m_s, state->east_m_s), state->down_m_s) < STILL_M_S;
}

void layers_path_follow(struct separation *separation, struct guided_path *path,
                        struct autopilot *autopilot)
{
    const struct mesh_position here = autopilot_position(autopilot);
    int64_t elapsed_ms = autopilot->link.now_ms - path->stepped_ms;

    (void)separation;
    guided_path_locate(path, &here, path->lead_m);
    autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_GUIDED);
    if (autopilot->mode != FLIGHT_MODE_GUIDED || elapsed_ms < PERIOD_MS) {
        return;
    }
    /* This comes before the lead moves, so that the last position has been sent twice or more. */
    if (has_arrived(path, autopilot)) {
        guided_path_end(path);
    }
    path->stepped_ms = autopilot->link.now_ms;
    advance_lead(path, &here, fmin((double)elapsed_ms, LONGEST_STEP_MS) / 1000);

    struct mesh_waypoint lead = guided_path_place_at(path, path->lead_m);
    autopilot_send_position(autopilot, lead.point, lead.height_m);
}
