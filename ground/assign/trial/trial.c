#include "ground/assign/trial/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "ground/assign/policy/run.h"

enum { SWAP_S = 30 };

struct errand {
    struct plan_point point;
    double due_s; /* INFINITY once it is done with */
    double measured_s;
    bool is_taken;
};

struct flyer {
    struct plan_vehicle state; /* as it was at `since_s` */
    double since_s;
    double arrives_s;
    double free_s; /* INFINITY while it is idle */
    bool is_swapping;
    bool is_aloft;
    struct errand *errand;
    double flown_s;
    json_t *route;
};

struct trial {
    const struct scenario *scenario;
    struct errand *errands;
    struct flyer *flyers;
    struct plan plan;
    double now_s;
    bool has_changed; /* since the policy was last asked */
    double offer_s;   /* when to ask it again regardless */

    double makespan_s;
    double distance_m;
    double oldest_s;
    int64_t late_count;
};

#define FOR_EACH_FLYER(each, trial)                                                                \
    for (struct flyer * (each) = (trial)->flyers;                                                  \
         (each) < (trial)->flyers + (trial)->scenario->vehicle_count; (each)++)
#define FOR_EACH_ERRAND(each, trial)                                                               \
    for (struct errand * (each) = (trial)->errands;                                                \
         (each) < (trial)->errands + (trial)->scenario->point_count; (each)++)

static bool is_on_offer(const struct trial *trial, const struct errand *errand)
{
    return !errand->is_taken && errand->due_s <= trial->now_s;
}

static double battery_now_pct(const struct trial *trial, const struct flyer *flyer)
{
    double aloft_s = flyer->is_aloft ? trial->now_s - flyer->since_s : 0;

    return fmax(flyer->state.battery_pct - flyer->state.model.drain_pct_s * aloft_s, 0);
}

static struct plan_point describe_point(const struct trial *trial, const struct errand *errand)
{
    struct plan_point point = errand->point;

    point.age_s =
        isnan(errand->measured_s) ? point.age_s + trial->now_s : trial->now_s - errand->measured_s;
    return point;
}

static struct plan_vehicle describe_vehicle(const struct trial *trial, const struct flyer *flyer)
{
    struct plan_vehicle vehicle = flyer->state;

    vehicle.battery_pct = battery_now_pct(trial, flyer);
    if (flyer->errand) {
        vehicle.point = describe_point(trial, flyer->errand);
        vehicle.busy_s = flyer->free_s - trial->now_s;

        double share =
            fmin((trial->now_s - flyer->since_s) / (flyer->arrives_s - flyer->since_s), 1);
        struct geo_offset leg = geo_between(vehicle.place.point, vehicle.point.place.point);
        vehicle.place.point = geo_moved(
            vehicle.place.point, (struct geo_offset){ share * leg.north_m, share * leg.east_m });
        vehicle.place.height_m = vehicle.model.cruise_height_m;
    }
    return vehicle;
}

static bool ask(struct trial *trial, const char *policy, const json_t *bundle, struct error *err)
{
    const struct scenario *scenario = trial->scenario;
    struct plan_request request = {
        .policy = policy,
        .bundle = bundle,
        .time_ms = llround(1000 * trial->now_s),
        .reserve_pct = scenario->has_batteries ? scenario->reserve_pct : 0,
        .counts_return = scenario->counts_return,
        .vehicles = memory_new(scenario->vehicle_count, sizeof *request.vehicles),
        .points = memory_new(scenario->point_count, sizeof *request.points),
        .standing = &trial->plan,
        .routers = scenario->routers,
    };

    FOR_EACH_FLYER (flyer, trial) {
        if (!flyer->is_swapping) {
            request.vehicles[request.vehicle_count++] = describe_vehicle(trial, flyer);
        }
    }
    FOR_EACH_ERRAND (errand, trial) {
        if (is_on_offer(trial, errand)) {
            request.points[request.point_count++] = describe_point(trial, errand);
        }
    }
    struct plan plan =
        request.vehicle_count && request.point_count ? policy_run(&request) : (struct plan){ 0 };
    trial->offer_s =
        plan.step_count < request.point_count ? trial->now_s + PLAN_OFFER_PERIOD_S : INFINITY;
    trial->has_changed = false;
    plan_request_release(&request);
    plan_release(&trial->plan);
    trial->plan = plan;
    *err = plan.fault;
    return !plan.failed;
}

static struct errand *next_errand(struct trial *trial, const struct flyer *flyer)
{
    for (size_t i = 0; i < trial->plan.step_count; i++) {
        struct plan_step *step = &trial->plan.steps[i];
        if (step->vehicle_id != flyer->state.id) {
            continue;
        }
        step->vehicle_id = 0;
        FOR_EACH_ERRAND (errand, trial) {
            if (errand->point.id == step->point_id && is_on_offer(trial, errand)) {
                return errand;
            }
        }
    }
    return NULL;
}

/* Brings its state up to now, and counts a flight that begins here. */
static void set_out(struct trial *trial, struct flyer *flyer, struct geo_point to, double seconds)
{
    flyer->flown_s += seconds + (flyer->is_aloft ? trial->now_s - flyer->since_s : 0);
    flyer->state.battery_pct = battery_now_pct(trial, flyer);
    flyer->since_s = trial->now_s;
    flyer->free_s = trial->now_s + seconds;
    trial->distance_m +=
        router_measure(flyer->state.model.router, flyer->state.place.point, to).length_m;
}

static bool can_visit(const struct trial *trial, const struct flight_model *model,
                      struct flight_place from, double battery_pct, const struct plan_point *point)
{
    return !trial->scenario->has_batteries ||
           battery_pct >= trial->scenario->reserve_pct +
                              flight_visiting_pct(model, from, point->place, point->dwell_s);
}

static void go_for_a_pack(struct trial *trial, struct flyer *flyer)
{
    const struct flight_model *model = &flyer->state.model;

    set_out(trial, flyer, model->pad,
            flyer->is_aloft ? flight_home_s(model, flyer->state.place) : 0);
    flyer->free_s += SWAP_S;
    flyer->is_swapping = trial->has_changed = true;
}

/* When the ground would recall one that hovers with nothing to do. */
static double recall_s(const struct trial *trial, const struct flyer *flyer)
{
    const struct plan_vehicle *state = &flyer->state;

    if (!trial->scenario->has_batteries || !flyer->is_aloft || !isinf(flyer->free_s)) {
        return INFINITY;
    }
    double spare_pct = state->battery_pct - trial->scenario->reserve_pct -
                       flight_staying_pct(&state->model, state->place);
    return flyer->since_s + spare_pct / state->model.drain_pct_s;
}

/* As on the ground, one that stands on its pad is not sent out on a pack that limits it. */
static bool needs_a_pack(const struct trial *trial, const struct flyer *flyer)
{
    const struct plan_vehicle *state = &flyer->state;

    if (flyer->is_aloft) {
        return trial->now_s >= recall_s(trial, flyer);
    }
    FOR_EACH_ERRAND (errand, trial) {
        if (is_on_offer(trial, errand) &&
            !can_visit(trial, &state->model, state->place, state->battery_pct, &errand->point) &&
            can_visit(trial, &state->model, state->place, 100, &errand->point)) {
            return true;
        }
    }
    return false;
}

static bool send(struct trial *trial, struct flyer *flyer, struct errand *errand, struct error *err)
{
    const struct flight_model *model = &flyer->state.model;
    const struct plan_point *point = &errand->point;

    if (isinf(flight_leg_s(model, flyer->state.place, point->place))) {
        return FAIL(err, ERROR_INVALID, "unreachable_point",
                    "vehicle %" PRIu32 " may not go to point %" PRId64, flyer->state.id, point->id);
    }
    if (can_visit(trial, model, flyer->state.place, battery_now_pct(trial, flyer), point)) {
        double leg_s = flight_leg_s(model, flyer->state.place, point->place);
        set_out(trial, flyer, point->place.point, leg_s + point->dwell_s);
        flyer->arrives_s = trial->now_s + leg_s;
        flyer->errand = errand;
        flyer->is_aloft = errand->is_taken = true;
        return true;
    }
    if (!can_visit(trial, model, (struct flight_place){ model->pad, 0 }, 100, point)) {
        return FAIL(err, ERROR_INVALID, "out_of_range",
                    "vehicle %" PRIu32 " cannot get to point %" PRId64 " and back on one battery",
                    flyer->state.id, point->id);
    }
    go_for_a_pack(trial, flyer);
    return true;
}

static bool dispatch(struct trial *trial, struct error *err)
{
    FOR_EACH_FLYER (flyer, trial) {
        if (isinf(flyer->free_s) && needs_a_pack(trial, flyer)) {
            go_for_a_pack(trial, flyer);
        }
        struct errand *errand = isinf(flyer->free_s) ? next_errand(trial, flyer) : NULL;
        if (errand && !send(trial, flyer, errand, err)) {
            return false;
        }
    }
    return true;
}

static bool has_more_planned(const struct trial *trial, const struct flyer *flyer)
{
    for (size_t i = 0; i < trial->plan.step_count; i++) {
        if (trial->plan.steps[i].vehicle_id == flyer->state.id) {
            return true;
        }
    }
    return false;
}

static void note_age(struct trial *trial, const struct errand *errand)
{
    trial->oldest_s = fmax(trial->oldest_s, trial->now_s - fmax(errand->measured_s, 0));
}

static void finish_measuring(struct trial *trial, struct flyer *flyer)
{
    struct errand *errand = flyer->errand;
    struct plan_vehicle *state = &flyer->state;

    state->battery_pct = battery_now_pct(trial, flyer);
    state->place = errand->point.place;
    state->place.height_m =
        isnan(state->place.height_m) ? state->model.cruise_height_m : state->place.height_m;
    json_array_append_new(flyer->route, json_integer(errand->point.id));

    if (isnan(errand->measured_s)) {
        trial->makespan_s = trial->now_s;
        trial->late_count += trial->now_s > errand->point.deadline_s;
    }
    note_age(trial, errand);
    errand->measured_s = trial->now_s;
    errand->due_s = isnan(errand->point.every_s) ? INFINITY : trial->now_s + errand->point.every_s;
    errand->is_taken = false;
    flyer->errand = NULL;
}

static void arrive(struct trial *trial, struct flyer *flyer)
{
    if (flyer->is_swapping) {
        flyer->state.place = (struct flight_place){ flyer->state.model.pad, 0 };
        flyer->state.battery_pct = 100;
        flyer->is_swapping = flyer->is_aloft = false;
    } else {
        finish_measuring(trial, flyer);
    }
    flyer->since_s = trial->now_s;
    flyer->free_s = INFINITY;
    trial->has_changed |= !has_more_planned(trial, flyer);
}

/* Goes to the next moment at which anything happens. False if there is none. */
static bool advance(struct trial *trial)
{
    double due_s = INFINITY;
    double next_s = INFINITY;

    FOR_EACH_ERRAND (errand, trial) {
        due_s = errand->due_s > trial->now_s ? fmin(due_s, errand->due_s) : due_s;
    }
    FOR_EACH_FLYER (flyer, trial) {
        next_s = fmin(next_s, isinf(flyer->free_s) ? trial->offer_s : flyer->free_s);
    }
    next_s = fmin(next_s, due_s);
    FOR_EACH_FLYER (flyer, trial) {
        next_s = isinf(next_s) ? next_s : fmin(next_s, recall_s(trial, flyer));
    }
    if (isinf(next_s) ||
        (!isnan(trial->scenario->every_s) && next_s > trial->scenario->duration_s)) {
        return false;
    }
    trial->now_s = next_s;
    trial->has_changed |= next_s == due_s || next_s == trial->offer_s;
    FOR_EACH_FLYER (flyer, trial) {
        if (flyer->free_s == next_s) {
            arrive(trial, flyer);
        }
    }
    return true;
}

static bool is_idling(const struct trial *trial)
{
    double active_s = 0;

    FOR_EACH_FLYER (flyer, trial) {
        active_s = fmax(active_s, isinf(flyer->free_s) ? flyer->since_s : trial->now_s);
    }
    FOR_EACH_ERRAND (errand, trial) {
        if (trial->now_s - fmax(active_s, errand->due_s) >= PLAN_IDLE_LIMIT_S) {
            return true;
        }
    }
    return false;
}

static bool fly(struct trial *trial, const char *policy, const json_t *bundle, struct error *err)
{
    do {
        if (!dispatch(trial, err)) {
            return false;
        }
        while (trial->has_changed) {
            if (!ask(trial, policy, bundle, err) || !dispatch(trial, err)) {
                return false;
            }
        }
        if (is_idling(trial)) {
            return FAIL(err, ERROR_INVALID, "script_error",
                        "%s.lua: for %d s it gave no vehicle a point", policy, PLAN_IDLE_LIMIT_S);
        }
    } while (advance(trial));
    return true;
}

static void fly_back(struct trial *trial, struct flyer *flyer)
{
    const struct flight_model *model = &flyer->state.model;

    trial->now_s = flyer->since_s;
    set_out(trial, flyer, model->pad, flight_home_s(model, flyer->state.place));
    trial->makespan_s = fmax(trial->makespan_s, flyer->free_s);
}

static json_t *in_thousandths(double value)
{
    return json_real(round(1000 * value) / 1000);
}

static json_t *sum_up(struct trial *trial)
{
    const struct scenario *scenario = trial->scenario;
    bool is_patrol = !isnan(scenario->every_s);
    json_t *routes = json_array();
    double battery_pct = 0;

    trial->now_s = is_patrol ? scenario->duration_s : trial->now_s;
    FOR_EACH_ERRAND (errand, trial) {
        note_age(trial, errand);
        trial->makespan_s = isnan(errand->measured_s) ? trial->now_s : trial->makespan_s;
    }
    FOR_EACH_FLYER (flyer, trial) {
        double drain_pct_s =
            scenario->has_batteries ? flyer->state.model.drain_pct_s : 100 / scenario->endurance_s;
        if (scenario->counts_return && flyer->is_aloft && !is_patrol) {
            fly_back(trial, flyer);
        }
        battery_pct += flyer->flown_s * drain_pct_s;
        json_array_append_new(routes,
                              json_pack("{s:I, s:O}", "vehicle", (json_int_t)flyer->state.id,
                                        "points", flyer->route));
    }
    return json_pack("{s:o, s:o, s:o, s:I, s:o*, s:o}", "makespan",
                     in_thousandths(trial->makespan_s), "distance",
                     in_thousandths(trial->distance_m), "battery", in_thousandths(battery_pct),
                     "missedDeadlines", (json_int_t)trial->late_count, "oldestReading",
                     is_patrol ? in_thousandths(trial->oldest_s) : NULL, "routes", routes);
}

json_t *trial_run(const struct scenario *scenario, const char *policy, const json_t *bundle,
                  struct error *err)
{
    struct trial trial = {
        .scenario = scenario,
        .errands = memory_new(scenario->point_count, sizeof *trial.errands),
        .flyers = memory_new(scenario->vehicle_count, sizeof *trial.flyers),
        .has_changed = true,
    };

    for (size_t i = 0; i < scenario->point_count; i++) {
        trial.errands[i] = (struct errand){ scenario->points[i], .measured_s = NAN };
    }
    for (size_t i = 0; i < scenario->vehicle_count; i++) {
        trial.flyers[i] =
            (struct flyer){ scenario->vehicles[i], .free_s = INFINITY, .route = json_array() };
        struct flight_model *model = &trial.flyers[i].state.model;
        model->router = zone_routers_at(scenario->routers, model->cruise_height_m);
    }
    json_t *result = fly(&trial, policy, bundle, err) ? sum_up(&trial) : NULL;

    FOR_EACH_FLYER (flyer, &trial) {
        json_decref(flyer->route);
    }
    plan_release(&trial.plan);
    free(trial.errands);
    free(trial.flyers);
    return result;
}
