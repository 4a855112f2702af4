#include "vehicle/battery/gauge.h"

#include <math.h>

#include "core/flight/performance.h"

/* A flight controller that runs on USB power alone reads up to about this much. */
static const double NO_PACK_V = 5.5;

/* The voltages from here on are for one cell. */

/* A charged pack relaxes by up to the first of these below its full voltage. Further down than the
 * second, a reading cannot be that of a full pack on a monitor that reads low. */
static const double SURELY_FULL_WITHIN_V = 0.05;
static const double MAYBE_FULL_WITHIN_V = 0.15;

/* At rest, a change of less than the first may be noise. A drop by the second is more than the
 * payload's load, and a rise by the third is more than a settled pack recovers. */
static const double NOISE_V = 0.02;
static const double DROP_V = 0.05;
static const double RISE_V = 0.15;

/* A healthy pack sags by between these two in flight. */
static const double LEAST_SAG_V = 0.08;
static const double MOST_SAG_V = 0.5;

/* A level that the voltage gives is never taken back, so the voltage has the benefit of the doubt:
 * the pack may stray from the typical curve, and the load may grow by this factor. */
static const double CURVE_ERROR_V = 0.04;
static const double HEAVY_LOAD = 1.15;

/* How much a pack may yet recover: at touchdown, and once it has settled. */
static const double LANDED_RECOVERY_V = 0.2;
static const double SETTLED_RECOVERY_V = 0.03;

/* A full pack shows at least this much on a monitor that reads low. */
static const double FULL_PCT = 85;

/* The sources disagree when they are this far apart. */
static const double DISAGREEMENT_PCT = 10;

/* A sensor is dead if it has counted under a tenth of the time's figure, from this figure on. */
static const double ENOUGH_TO_COUNT_PCT = 5;

/* Such a pack is as good as full, so a full pack in its place shows no rise of voltage. */
static const double BARELY_FLOWN_PCT = 3;

/* A pack with less than this cannot read as full, even on a monitor that reads high. */
static const double NEVER_READS_FULL_PCT = 75;

static const double SMOOTHING_S = 8;
static const double LEARN_SAG_S = 30;
static const double LEVEL_M_S = 0.7;

/* An older record may be that of another pack. */
static const double RECENT_RECORD_S = 90;

enum { SETTLE_MS = 10000, READINGS_MISSED_MS = 5000 };

void gauge_init(struct gauge *gauge, struct pack pack, struct text_store store)
{
    struct pack_record saved;

    *gauge = (struct gauge){ .record.endurance_s = FLEET_ENDURANCE_S };
    if (store.saved && pack_record_parse(store.saved, &saved)) {
        /* A pack that has not flown is better judged afresh, in case a setting has changed. */
        gauge->is_restored = saved.timed_pct > 0 || saved.is_flying;
        gauge->record = gauge->is_restored ? saved : gauge->record;
        gauge->record.endurance_s = saved.endurance_s;
    }
    pack_record_file_open(&gauge->file, store, &gauge->record);
    gauge_set_pack(gauge, pack);
}

void gauge_set_pack(struct gauge *gauge, struct pack pack)
{
    if (pack_equals(pack, gauge->pack)) {
        return;
    }
    gauge->pack = pack;
    gauge->reads_low_v = PACK_MONITOR_ERROR * pack_resting_v(pack, 100);
    /* The record is kept while the pack is unknown, because it may prove to be the same pack. */
    if (pack.cell_count && !pack_equals(pack, gauge->record.pack)) {
        gauge->record = (struct pack_record){ .endurance_s = gauge->record.endurance_s };
        gauge->is_restored = false;
        gauge->read_ms = 0;
    }
}

void gauge_set_endurance(struct gauge *gauge, double endurance_s)
{
    gauge->has_news |= endurance_s != gauge->record.endurance_s;
    gauge->record.endurance_s = endurance_s;
}

static double budget_pct(const struct pack_record *record)
{
    return record->start_pct - fmax(record->counted_pct, record->timed_pct);
}

static double level_pct(const struct pack_record *record)
{
    return fmax(0, fmin(budget_pct(record), record->voltage_pct));
}

/* In the middle of its range, a LiPo's voltage changes by 2% for a fifth of its charge. So a pack
 * that is not full is judged as if the monitor read high. */
static double resting_charge_pct(struct pack pack, double resting_v)
{
    double short_v = (pack_resting_v(pack, 100) - resting_v) / pack.cell_count;
    double fullness =
        (MAYBE_FULL_WITHIN_V - short_v) / (MAYBE_FULL_WITHIN_V - SURELY_FULL_WITHIN_V);
    double cautious_pct = pack_charge_pct(pack, resting_v / (1 + PACK_MONITOR_ERROR));

    return cautious_pct + (100 - cautious_pct) * fmin(fmax(fullness, 0), 1);
}

static void begin_pack(struct gauge *gauge, const struct flight_state *state)
{
    double start_pct = resting_charge_pct(gauge->pack, state->battery_v);
    double full_v = pack_resting_v(gauge->pack, 100);

    gauge->reads_low_v = fmin(fmax(full_v - state->battery_v, 0), PACK_MONITOR_ERROR * full_v);
    gauge->record = (struct pack_record){
        .pack = gauge->pack,
        .start_warning = start_pct >= FULL_PCT ? BATTERY_WARNING_NONE : BATTERY_WARNING_NOT_FULL,
        .start_pct = start_pct,
        .counted_pct = fmax(0, start_pct - state->battery_pct),
        .voltage_pct = 100,
        .resting_v = state->battery_v,
        .endurance_s = gauge->record.endurance_s,
        .reported_pct = state->battery_pct,
    };
    gauge->has_news = true;
}

static void lower_level(struct gauge *gauge, double to_pct, enum battery_warning warning)
{
    struct pack_record *record = &gauge->record;
    double drop_pct = level_pct(record) - to_pct;

    if (drop_pct > 0) {
        record->start_pct -= budget_pct(record) - to_pct;
        record->start_warning = drop_pct >= DISAGREEMENT_PCT ? warning : record->start_warning;
        gauge->has_news = true;
    }
}

static bool has_rebooted(const struct pack_record *record, const struct flight_state *state)
{
    return (double)state->uptime_ms / 1000 < record->uptime_s - 1 ||
           state->battery_pct > record->reported_pct + 1;
}

/* A level can be far too low for a pack that is nearly full. A full pack in its place then shows no
 * rise of voltage, so a monitor that is known to work is believed instead of the record. */
static bool yields_to_full_voltage(const struct pack_record *record)
{
    return record->has_voltage_moved && (level_pct(record) < NEVER_READS_FULL_PCT ||
                                         record->start_warning == BATTERY_WARNING_NO_RECORD);
}

/* A reboot alone does not show a new pack, and neither does a full voltage alone, which may come
 * from a monitor that is stuck. */
static bool is_new_pack(const struct gauge *gauge, const struct flight_state *state,
                        bool was_interrupted)
{
    const struct pack_record *record = &gauge->record;
    double rise_v = (state->battery_v - record->resting_v) / record->pack.cell_count;
    bool is_rebooted = has_rebooted(record, state);
    bool is_full = resting_charge_pct(record->pack, state->battery_v) >= FULL_PCT;

    if (!is_full) {
        return is_rebooted && rise_v >= RISE_V;
    }
    return rise_v >= (was_interrupted ? NOISE_V : RISE_V) || (is_rebooted && gauge->is_restored) ||
           (was_interrupted &&
            (record->timed_pct < BARELY_FLOWN_PCT || yields_to_full_voltage(record)));
}

/* In flight, a pack that fails early seems only to sag. With the load gone, the loss shows. */
static void limit_by_resting_voltage(struct gauge *gauge, int64_t now_ms, double resting_v)
{
    struct pack_record *record = &gauge->record;
    double unsettled = 1 - (double)(now_ms - gauge->landed_ms) / SETTLE_MS;
    double doubt_v = CURVE_ERROR_V + fmax(SETTLED_RECOVERY_V, LANDED_RECOVERY_V * unsettled);
    double most_pct = pack_charge_pct(record->pack, resting_v + gauge->reads_low_v +
                                                        doubt_v * record->pack.cell_count);

    if (level_pct(record) - most_pct >= 1) {
        record->start_warning = BATTERY_WARNING_LOW_VOLTAGE;
        lower_level(gauge, most_pct, BATTERY_WARNING_LOW_VOLTAGE);
    }
}

static void hear_at_rest(struct gauge *gauge, int64_t now_ms, const struct flight_state *state)
{
    struct pack_record *record = &gauge->record;
    bool is_rebooted = has_rebooted(record, state);
    bool was_interrupted =
        is_rebooted || gauge->is_restored || now_ms - gauge->read_ms >= READINGS_MISSED_MS;
    double drop_v = (record->resting_v - state->battery_v) / record->pack.cell_count;

    if (record->is_flying && !was_interrupted) {
        gauge->landed_ms = now_ms;
    }
    if (!was_interrupted && now_ms - gauge->landed_ms < SETTLE_MS) {
        record->resting_v = state->battery_v;
    } else if (is_new_pack(gauge, state, was_interrupted)) {
        begin_pack(gauge, state);
    } else if (record->is_flying || drop_v >= (is_rebooted ? NOISE_V : DROP_V)) {
        /* This may be another pack, or the same pack after a flight that went unseen. */
        record->resting_v = state->battery_v;
        lower_level(gauge, resting_charge_pct(record->pack, state->battery_v),
                    record->is_flying ? record->start_warning : BATTERY_WARNING_NOT_FULL);
    } else {
        record->resting_v = fmax(record->resting_v, state->battery_v);
        gauge->has_news |= gauge->read_ms - gauge->landed_ms < SETTLE_MS;
    }
    limit_by_resting_voltage(gauge, now_ms, state->battery_v);
}

/* How far the level of a pack at rest lies below its likely charge. */
static double caution_pct(const struct pack_record *record)
{
    return record->start_pct >= FULL_PCT
               ? 100 - record->start_pct
               : fmax(0, pack_charge_pct(record->pack, record->resting_v) - level_pct(record));
}

/* The start of level flight shows how far the voltage lies below the curve. That gap is the sag
 * and the monitor's error together. A climb sags more, so its readings are left out. */
static void hear_in_flight(struct gauge *gauge, int64_t now_ms, const struct flight_state *state)
{
    struct pack_record *record = &gauge->record;
    int cell_count = record->pack.cell_count;
    double step_s = fmin((double)(now_ms - gauge->read_ms) / 1000, SMOOTHING_S);

    if (!record->is_flying) {
        gauge->smooth_v = state->battery_v;
        gauge->learned_s = record->sag_v = 0;
        gauge->caution_pct = caution_pct(record);
    }
    record->resting_v = state->battery_v;
    if (state->down_m_s < -LEVEL_M_S) {
        return;
    }
    gauge->smooth_v += (state->battery_v - gauge->smooth_v) * step_s / (step_s + SMOOTHING_S);
    if (gauge->learned_s < LEARN_SAG_S) {
        double likely_pct = level_pct(record) + gauge->caution_pct;
        double sag_v = pack_resting_v(record->pack, likely_pct) - gauge->smooth_v;
        record->sag_v = fmin(fmax(record->sag_v, sag_v), MOST_SAG_V * cell_count);
        gauge->learned_s += state->down_m_s <= LEVEL_M_S ? step_s : 0;
    }
    double unloaded_v = gauge->smooth_v + HEAVY_LOAD * record->sag_v + CURVE_ERROR_V * cell_count;
    record->voltage_pct = fmin(record->voltage_pct, pack_charge_pct(record->pack, unloaded_v));
}

/* After a restart in the air, the aircraft is taken to have flown ever since the record. */
static void resume_flight(struct gauge *gauge, const struct flight_state *state)
{
    struct pack_record *record = &gauge->record;
    double unseen_s = (double)state->uptime_ms / 1000 - record->uptime_s;
    bool is_same_boot = gauge->is_restored && !has_rebooted(record, state);

    if (is_same_boot) {
        record->timed_pct += 100 * fmax(unseen_s, 0) / record->endurance_s;
    } else {
        begin_pack(gauge, state);
        record->start_pct = state->battery_pct;
        record->counted_pct = 0;
        record->start_warning = BATTERY_WARNING_NONE;
    }
    if (!is_same_boot || unseen_s > RECENT_RECORD_S) {
        double least_resting_v = state->battery_v + LEAST_SAG_V * record->pack.cell_count;
        lower_level(gauge, resting_charge_pct(record->pack, least_resting_v),
                    BATTERY_WARNING_NO_RECORD);
    }
    gauge->smooth_v = state->battery_v;
}

static enum battery_warning find_fault(const struct gauge *gauge, double volts)
{
    if (!(volts > NO_PACK_V)) {
        return BATTERY_WARNING_NO_VOLTAGE;
    }
    /* No guess is safe. A full 3S pack reads like an empty 4S pack, a full 4S pack like an empty 5S
     * pack, and so on for every size. */
    if (!gauge->pack.cell_count) {
        return BATTERY_WARNING_UNNAMED_PACK;
    }
    return pack_can_reach(gauge->pack, volts) ? BATTERY_WARNING_NONE : BATTERY_WARNING_WRONG_PACK;
}

void gauge_hear(struct gauge *gauge, int64_t now_ms, const struct flight_state *state)
{
    struct pack_record *record = &gauge->record;
    bool is_flying = state->armed && state->landed_state != MAV_LANDED_STATE_ON_GROUND;

    gauge_tend(gauge, now_ms);
    gauge->has_count = !isnan(state->battery_pct);
    gauge->fault = find_fault(gauge, state->battery_v);
    if (!gauge->has_count || (gauge->fault && !gauge->read_ms)) {
        return;
    }
    if (record->pack.cell_count && !has_rebooted(record, state)) {
        record->counted_pct += fmax(0, record->reported_pct - state->battery_pct);
        record->reported_pct = fmin(record->reported_pct, state->battery_pct);
    }
    if (gauge->fault) {
        /* A flight whose voltage fails goes on by the count and the time. */
        record->is_flying = is_flying;
        return;
    }
    bool takes_count = !record->pack.cell_count || has_rebooted(record, state);
    bool was_flying = record->is_flying;

    if (gauge->read_ms && is_flying != was_flying) {
        record->has_voltage_moved |=
            fabs(state->battery_v - record->resting_v) >= DROP_V * record->pack.cell_count;
    }
    if (is_flying && !gauge->read_ms) {
        resume_flight(gauge, state);
    } else if (is_flying) {
        hear_in_flight(gauge, now_ms, state);
    } else if (!record->pack.cell_count) {
        begin_pack(gauge, state);
    } else if (!state->armed || gauge->is_restored || has_rebooted(record, state)) {
        /* Idling motors spoil the reading a little, but the record may be that of another pack. */
        hear_at_rest(gauge, now_ms, state);
    } else if (was_flying) {
        gauge->landed_ms = now_ms;
    }
    if (!is_flying || !gauge->launch_ms) {
        gauge->launch_ms = is_flying ? now_ms : 0;
        gauge->launch_pct = level_pct(record);
    }
    record->reported_pct = takes_count ? state->battery_pct : record->reported_pct;
    record->uptime_s = (double)state->uptime_ms / 1000;
    record->is_flying = is_flying;
    gauge->has_news |= is_flying != was_flying || takes_count;
    gauge->is_restored = false;
    gauge->read_ms = now_ms;
}

void gauge_tend(struct gauge *gauge, int64_t now_ms)
{
    struct pack_record *record = &gauge->record;

    if (gauge->read_ms) {
        double flown_s = record->is_flying ? (double)(now_ms - gauge->timed_ms) / 1000 : 0;
        record->timed_pct += 100 * flown_s / record->endurance_s;
        pack_record_file_tend(&gauge->file, now_ms, gauge->has_news);
        gauge->has_news = false;
    }
    gauge->timed_ms = now_ms;
}

double gauge_level_pct(const struct gauge *gauge)
{
    bool is_known =
        gauge->read_ms && gauge->has_count && (!gauge->fault || gauge->record.is_flying);

    return is_known ? floor(level_pct(&gauge->record) + 1e-6) : NAN;
}

double gauge_drain_pct_s(const struct gauge *gauge)
{
    double used_pct = gauge->launch_ms ? gauge->launch_pct - level_pct(&gauge->record) : 0;

    return flight_drain_pct_s(gauge->record.endurance_s, used_pct,
                              (double)(gauge->timed_ms - gauge->launch_ms) / 1000);
}

enum battery_warning gauge_warning(const struct gauge *gauge)
{
    const struct pack_record *record = &gauge->record;

    if (gauge->fault || !gauge->read_ms) {
        return gauge->fault;
    }
    if (budget_pct(record) - record->voltage_pct >= DISAGREEMENT_PCT / 2) {
        return BATTERY_WARNING_LOW_VOLTAGE;
    }
    if (record->timed_pct >= ENOUGH_TO_COUNT_PCT && record->counted_pct < record->timed_pct / 10) {
        return BATTERY_WARNING_NO_CURRENT;
    }
    if (record->timed_pct - record->counted_pct >= DISAGREEMENT_PCT) {
        return BATTERY_WARNING_LITTLE_CURRENT;
    }
    return record->start_warning;
}
