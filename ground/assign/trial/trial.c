#include "ground/assign/trial/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/assign/policy/run.h"

enum { SWAP_S = 30 };

struct trial_point {
    struct plan_point point;
    double due_s; /* INFINITY once the point needs no more measuring */
    double measured_s;
    bool is_taken;
};

struct trial_vehicle {
    struct plan_vehicle state; /* as it was at `since_s` */
    double since_s;
    double arrives_s;
    double free_s; /* INFINITY while the vehicle is idle */
    bool is_swapping;
    bool is_airborne;
    struct trial_point *target;
    double flown_s;
    json_t *route;
};

struct trial {
    const struct scenario *scenario;
    struct trial_point *targets;
    struct trial_vehicle *vehicles;
    struct plan plan;
    char *memory;
    struct recent_reading *readings; /* oldest first */
    size_t reading_count;
    size_t reading_capacity;
    double now_s;
    bool has_changed; /* since the policy was last asked */
    double offer_s;   /* when to call the policy again even if nothing has changed */

    double makespan_s;
    double distance_m;
    double oldest_s;
    int64_t late_count;
};

#define FOR_EACH_VEHICLE(each, trial)                                                              \
    for (struct trial_vehicle * (each) = (trial)->vehicles;                                        \
         (each) < (trial)->vehicles + (trial)->scenario->vehicle_count; (each)++)
#define FOR_EACH_TARGET(each, trial)                                                               \
    for (struct trial_point * (each) = (trial)->targets;                                           \
         (each) < (trial)->targets + (trial)->scenario->point_count; (each)++)

static bool is_on_offer(const struct trial *trial, const struct trial_point *target)
{
    return !target->is_taken && target->due_s <= trial->now_s;
}

static double battery_now_pct(const struct trial *trial, const struct trial_vehicle *vehicle)
{
    double airborne_s = vehicle->is_airborne ? trial->now_s - vehicle->since_s : 0;

    return fmax(vehicle->state.battery_pct - vehicle->state.model.drain_pct_s * airborne_s, 0);
}

static struct plan_point describe_point(const struct trial *trial, const struct trial_point *target)
{
    struct plan_point point = target->point;

    point.age_s =
        isnan(target->measured_s) ? point.age_s + trial->now_s : trial->now_s - target->measured_s;
    return point;
}

static struct plan_vehicle describe_vehicle(const struct trial *trial,
                                            const struct trial_vehicle *vehicle)
{
    struct plan_vehicle described = vehicle->state;

    described.battery_pct = battery_now_pct(trial, vehicle);
    described.is_landed = !vehicle->is_airborne;
    described.may_change_pack = vehicle->is_airborne && trial->scenario->has_batteries;
    if (vehicle->target) {
        described.point = describe_point(trial, vehicle->target);
        described.busy_s = vehicle->free_s - trial->now_s;

        double share =
            fmin((trial->now_s - vehicle->since_s) / (vehicle->arrives_s - vehicle->since_s), 1);
        struct geo_offset leg = geo_between(described.place.point, described.point.place.point);
        described.place.point = geo_moved(
            described.place.point, (struct geo_offset){ share * leg.north_m, share * leg.east_m });
        described.place.height_m = described.model.cruise_height_m;
    }
    return described;
}

/* The model has no sky, so a point reads the value that the scenario gives it, or 0. */
static void add_reading(struct trial *trial, const struct plan_point *point, int64_t vehicle_id,
                        double time_s)
{
    trial->readings = memory_grow(trial->readings, &trial->reading_capacity,
                                  trial->reading_count + 1, sizeof *trial->readings);

    struct recent_reading *reading = &trial->readings[trial->reading_count++];
    *reading = (struct recent_reading){
        .time_ms = llround(1000 * time_s),
        .point_id = point->id,
        .vehicle_id = vehicle_id,
        .value = isnan(point->last_value) ? 0 : point->last_value,
        .place = point->place.point,
        .height_m = point->place.height_m,
    };
    text_copy(reading->magnitude, sizeof reading->magnitude, trial->scenario->magnitude);
}

static int compare_times(const void *a, const void *b)
{
    const struct recent_reading *first = a;
    const struct recent_reading *second = b;
    int64_t lead = first->time_ms != second->time_ms ? first->time_ms - second->time_ms
                                                     : first->point_id - second->point_id;

    return (lead > 0) - (lead < 0);
}

static void add_earlier_readings(struct trial *trial)
{
    FOR_EACH_TARGET(target, trial)
    {
        if (!isnan(target->point.last_value)) {
            add_reading(trial, &target->point, 0, -fmax(target->point.age_s, 0));
        }
    }
    if (trial->reading_count > 0) {
        qsort(trial->readings, trial->reading_count, sizeof *trial->readings, compare_times);
    }
}

static bool call_policy(struct trial *trial, const char *policy, const json_t *bundle,
                        struct error *err)
{
    const struct scenario *scenario = trial->scenario;
    size_t forgotten =
        trial->reading_count > PLAN_MAX_READINGS ? trial->reading_count - PLAN_MAX_READINGS : 0;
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
        .params = scenario->params,
        .memory = trial->memory,
        .readings = trial->readings ? trial->readings + forgotten : NULL,
        .reading_count = trial->reading_count - forgotten,
    };

    FOR_EACH_VEHICLE (vehicle, trial) {
        if (!vehicle->is_swapping) {
            request.vehicles[request.vehicle_count++] = describe_vehicle(trial, vehicle);
        }
    }
    FOR_EACH_TARGET(target, trial)
    {
        if (is_on_offer(trial, target)) {
            request.points[request.point_count++] = describe_point(trial, target);
        }
    }
    struct plan plan = { 0 };
    if (request.vehicle_count && request.point_count) {
        plan = policy_run(&request);
        free(trial->memory);
        trial->memory = plan.memory;
        plan.memory = NULL;
    }
    trial->offer_s = plan_count_points(&plan) < request.point_count
                         ? trial->now_s + PLAN_OFFER_PERIOD_S
                         : INFINITY;
    trial->has_changed = false;
    plan_request_release(&request);
    plan_release(&trial->plan);
    trial->plan = plan;
    *err = plan.fault;
    return !plan.failed;
}

static struct trial_point *next_target(struct trial *trial, const struct trial_vehicle *vehicle,
                                       bool *wants_pack)
{
    for (size_t i = 0; i < trial->plan.step_count; i++) {
        struct plan_step *step = &trial->plan.steps[i];
        if (step->vehicle_id != vehicle->state.id) {
            continue;
        }
        step->vehicle_id = 0;
        *wants_pack = step->point_id == PLAN_FRESH_PACK;
        FOR_EACH_TARGET(target, trial)
        {
            if (target->point.id == step->point_id && is_on_offer(trial, target)) {
                return target;
            }
        }
    }
    return NULL;
}

/* Brings the vehicle's state up to date, and adds a flight that starts now to the totals. */
static void start_flight(struct trial *trial, struct trial_vehicle *vehicle, struct geo_point to,
                         double seconds)
{
    vehicle->flown_s += seconds + (vehicle->is_airborne ? trial->now_s - vehicle->since_s : 0);
    vehicle->state.battery_pct = battery_now_pct(trial, vehicle);
    vehicle->since_s = trial->now_s;
    vehicle->free_s = trial->now_s + seconds;
    trial->distance_m +=
        router_measure(vehicle->state.model.router, vehicle->state.place.point, to).length_m;
}

static bool can_visit(const struct trial *trial, const struct flight_model *model,
                      struct flight_place from, double battery_pct, const struct plan_point *point)
{
    if (!trial->scenario->has_batteries) {
        return true;
    }
    double job_s = flight_leg_s(model, from, point->place) + point->dwell_s;
    double leaving_pct = flight_battery_to_leave_pct(model, plan_point_finish(point));

    return battery_pct >= trial->scenario->reserve_pct + model->drain_pct_s * job_s + leaving_pct;
}

static void send_for_new_pack(struct trial *trial, struct trial_vehicle *vehicle)
{
    const struct flight_model *model = &vehicle->state.model;

    start_flight(trial, vehicle, model->pad,
                 vehicle->is_airborne ? flight_home_s(model, vehicle->state.place) : 0);
    vehicle->free_s += SWAP_S;
    vehicle->is_swapping = trial->has_changed = true;
}

/* The time at which the ground would recall an idle, hovering vehicle for its battery. */
static double recall_s(const struct trial *trial, const struct trial_vehicle *vehicle)
{
    const struct plan_vehicle *state = &vehicle->state;

    if (!trial->scenario->has_batteries || !vehicle->is_airborne || !isinf(vehicle->free_s)) {
        return INFINITY;
    }
    double spare_pct = state->battery_pct - trial->scenario->reserve_pct -
                       flight_battery_to_stay_pct(&state->model, state->place);
    return vehicle->since_s + spare_pct / state->model.drain_pct_s;
}

/* As in real missions, a vehicle on its pad gets a new pack first if a full pack would reach a
 * point that the current pack cannot. */
static bool needs_new_pack(const struct trial *trial, const struct trial_vehicle *vehicle)
{
    const struct plan_vehicle *state = &vehicle->state;

    if (vehicle->is_airborne) {
        return trial->now_s >= recall_s(trial, vehicle);
    }
    FOR_EACH_TARGET(target, trial)
    {
        if (is_on_offer(trial, target) &&
            !can_visit(trial, &state->model, state->place, state->battery_pct, &target->point) &&
            can_visit(trial, &state->model, state->place, 100, &target->point)) {
            return true;
        }
    }
    return false;
}

static bool send(struct trial *trial, struct trial_vehicle *vehicle, struct trial_point *target,
                 struct error *err)
{
    const struct flight_model *model = &vehicle->state.model;
    const struct plan_point *point = &target->point;

    if (isinf(flight_leg_s(model, vehicle->state.place, point->place)) ||
        plan_is_barred(point->barred_vehicles, vehicle->state.id)) {
        return FAIL(err, ERROR_INVALID, "unreachable_point",
                    "vehicle %" PRIu32 " may not go to point %" PRId64, vehicle->state.id,
                    point->id);
    }
    if (can_visit(trial, model, vehicle->state.place, battery_now_pct(trial, vehicle), point)) {
        double leg_s = flight_leg_s(model, vehicle->state.place, point->place);
        start_flight(trial, vehicle, point->place.point, leg_s + point->dwell_s);
        trial->distance_m += item_path_length_m(&point->path);
        vehicle->arrives_s = trial->now_s + leg_s;
        vehicle->target = target;
        vehicle->is_airborne = target->is_taken = true;
        return true;
    }
    if (!can_visit(trial, model, flight_pad(model), 100, point)) {
        return FAIL(err, ERROR_INVALID, "out_of_range",
                    "vehicle %" PRIu32 " cannot get to point %" PRId64 " and back on one battery",
                    vehicle->state.id, point->id);
    }
    send_for_new_pack(trial, vehicle);
    return true;
}

static bool dispatch(struct trial *trial, struct error *err)
{
    FOR_EACH_VEHICLE (vehicle, trial) {
        if (isinf(vehicle->free_s) && needs_new_pack(trial, vehicle)) {
            send_for_new_pack(trial, vehicle);
        }
        bool wants_pack = false;
        struct trial_point *target =
            isinf(vehicle->free_s) ? next_target(trial, vehicle, &wants_pack) : NULL;
        if (wants_pack && describe_vehicle(trial, vehicle).may_change_pack) {
            send_for_new_pack(trial, vehicle);
        }
        if (target && !send(trial, vehicle, target, err)) {
            return false;
        }
    }
    return true;
}

static bool has_more_planned(const struct trial *trial, const struct trial_vehicle *vehicle)
{
    for (size_t i = 0; i < trial->plan.step_count; i++) {
        if (trial->plan.steps[i].vehicle_id == vehicle->state.id) {
            return true;
        }
    }
    return false;
}

static void note_age(struct trial *trial, const struct trial_point *target)
{
    trial->oldest_s = fmax(trial->oldest_s, trial->now_s - fmax(target->measured_s, 0));
}

static void finish_measuring(struct trial *trial, struct trial_vehicle *vehicle)
{
    struct trial_point *target = vehicle->target;
    struct plan_vehicle *state = &vehicle->state;

    state->battery_pct = battery_now_pct(trial, vehicle);
    state->place = plan_point_finish(&target->point);
    state->place.height_m =
        isnan(state->place.height_m) ? state->model.cruise_height_m : state->place.height_m;
    json_array_append_new(vehicle->route, json_integer(target->point.id));
    add_reading(trial, &target->point, state->id, trial->now_s);

    if (isnan(target->measured_s)) {
        trial->makespan_s = trial->now_s;
        trial->late_count += trial->now_s > target->point.deadline_s;
    }
    note_age(trial, target);
    target->measured_s = trial->now_s;
    target->due_s = isnan(target->point.every_s) ? INFINITY : trial->now_s + target->point.every_s;
    target->is_taken = false;
    vehicle->target = NULL;
}

static void arrive(struct trial *trial, struct trial_vehicle *vehicle)
{
    if (vehicle->is_swapping) {
        vehicle->state.place = flight_pad(&vehicle->state.model);
        vehicle->state.battery_pct = 100;
        vehicle->is_swapping = vehicle->is_airborne = false;
    } else {
        finish_measuring(trial, vehicle);
    }
    vehicle->since_s = trial->now_s;
    vehicle->free_s = INFINITY;
    trial->has_changed |= !has_more_planned(trial, vehicle);
}

/* Advances to the next event. Returns false if there is none. */
static bool advance(struct trial *trial)
{
    double due_s = INFINITY;
    double next_s = INFINITY;

    FOR_EACH_TARGET(target, trial)
    {
        due_s = target->due_s > trial->now_s ? fmin(due_s, target->due_s) : due_s;
    }
    FOR_EACH_VEHICLE (vehicle, trial) {
        next_s = fmin(next_s, isinf(vehicle->free_s) ? trial->offer_s : vehicle->free_s);
    }
    next_s = fmin(next_s, due_s);
    FOR_EACH_VEHICLE (vehicle, trial) {
        next_s = isinf(next_s) ? next_s : fmin(next_s, recall_s(trial, vehicle));
    }
    if (isinf(next_s) ||
        (!isnan(trial->scenario->every_s) && next_s > trial->scenario->duration_s)) {
        return false;
    }
    trial->now_s = next_s;
    trial->has_changed |= next_s == due_s || next_s == trial->offer_s;
    FOR_EACH_VEHICLE (vehicle, trial) {
        if (vehicle->free_s == next_s) {
            arrive(trial, vehicle);
        }
    }
    return true;
}

static bool is_idling(const struct trial *trial)
{
    double active_s = 0;

    FOR_EACH_VEHICLE (vehicle, trial) {
        active_s = fmax(active_s, isinf(vehicle->free_s) ? vehicle->since_s : trial->now_s);
    }
    FOR_EACH_TARGET(target, trial)
    {
        if (trial->now_s - fmax(active_s, target->due_s) >= PLAN_IDLE_LIMIT_S) {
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
            if (!call_policy(trial, policy, bundle, err) || !dispatch(trial, err)) {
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

static void fly_back(struct trial *trial, struct trial_vehicle *vehicle)
{
    const struct flight_model *model = &vehicle->state.model;

    trial->now_s = vehicle->since_s;
    start_flight(trial, vehicle, model->pad, flight_home_s(model, vehicle->state.place));
    trial->makespan_s = fmax(trial->makespan_s, vehicle->free_s);
}

static json_t *in_thousandths(double value)
{
    return json_real(round(1000 * value) / 1000);
}

static json_t *summarise(struct trial *trial)
{
    const struct scenario *scenario = trial->scenario;
    bool is_patrol = !isnan(scenario->every_s);
    json_t *routes = json_array();
    double battery_pct = 0;

    trial->now_s = is_patrol ? scenario->duration_s : trial->now_s;
    FOR_EACH_TARGET(target, trial)
    {
        note_age(trial, target);
        trial->makespan_s = isnan(target->measured_s) ? trial->now_s : trial->makespan_s;
    }
    FOR_EACH_VEHICLE (vehicle, trial) {
        double drain_pct_s = scenario->has_batteries ? vehicle->state.model.drain_pct_s
                                                     : 100 / scenario->endurance_s;
        if (scenario->counts_return && vehicle->is_airborne && !is_patrol) {
            fly_back(trial, vehicle);
        }
        battery_pct += vehicle->flown_s * drain_pct_s;
        json_array_append_new(routes,
                              json_pack("{s:I, s:O}", "vehicle", (json_int_t)vehicle->state.id,
                                        "points", vehicle->route));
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
        .targets = memory_new(scenario->point_count, sizeof *trial.targets),
        .vehicles = memory_new(scenario->vehicle_count, sizeof *trial.vehicles),
        .has_changed = true,
    };

    for (size_t i = 0; i < scenario->point_count; i++) {
        trial.targets[i] = (struct trial_point){ scenario->points[i], .measured_s = NAN };
    }
    for (size_t i = 0; i < scenario->vehicle_count; i++) {
        trial.vehicles[i] = (struct trial_vehicle){ scenario->vehicles[i], .free_s = INFINITY,
                                                    .route = json_array() };
        struct flight_model *model = &trial.vehicles[i].state.model;
        model->router = zone_routers_at(scenario->routers, model->cruise_height_m);
    }
    add_earlier_readings(&trial);
    json_t *result = fly(&trial, policy, bundle, err) ? summarise(&trial) : NULL;

    FOR_EACH_VEHICLE (vehicle, &trial) {
        json_decref(vehicle->route);
    }
    plan_release(&trial.plan);
    free(trial.memory);
    free(trial.readings);
    free(trial.targets);
    free(trial.vehicles);
    return result;
}
