#include "vehicle/autopilot/ardupilot/copter_parameters.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/config/margins.h"
#include "core/mavlink/values.h"
#include "vehicle/autopilot/ardupilot/copter_fence_judges.h"

/* The actions of the battery and dead-reckoning failsafes. */
enum { ACTION_LAND = 1, ACTION_RTL = 2 };

enum { PLANNER_DIJKSTRA = 2, FRAME_ABOVE_HOME = 1 };

/* The autopilot then turns where our routes turn, so it fits through every gap that they use. */
#define PLANNER_MARGIN_M (MARGIN_ZONE_TURN_M - MARGIN_AUTOPILOT_FENCE_M)

/* The bits of FS_OPTIONS that may stay set. The other bits ignore a dead computer in AUTO (bit 1)
 * or in BRAKE (bit 4), or drop the payload through the lower vehicles' heights (bit 5). */
enum {
    OPTION_AUTO_WITHOUT_PILOT = 1 << 0,
    OPTION_GUIDED_WITHOUT_PILOT = 1 << 2,
    OPTION_FINISH_LANDING = 1 << 3,
};

static struct parameter_verdict judge_heartbeat_id(const struct parameter_facts *facts,
                                                   const struct parameter_judge *self, double value)
{
    (void)self;
    (void)value;
    return parameter_should_be(facts->heartbeat_id);
}

/* A value above the first id would make it a range of ids, any of which resets the timer. */
static struct parameter_verdict judge_last_id(const struct parameter_facts *facts,
                                              const struct parameter_judge *self, double value)
{
    (void)self;
    return parameter_should_be(value <= facts->heartbeat_id ? value : 0);
}

static struct parameter_verdict judge_timeout(const struct parameter_facts *facts,
                                              const struct parameter_judge *self, double value)
{
    return facts->may_set ? parameter_should_be(self->usual)
                          : parameter_judge_range(facts, self, value);
}

/* One transmitter may serve several aircraft. With shared heights, its loss must not start all
 * their returns at once. */
static struct parameter_verdict judge_options(const struct parameter_facts *facts,
                                              const struct parameter_judge *self, double value)
{
    int harmless = OPTION_AUTO_WITHOUT_PILOT | OPTION_GUIDED_WITHOUT_PILOT | OPTION_FINISH_LANDING;
    int needed = facts->shares_heights ? OPTION_GUIDED_WITHOUT_PILOT | OPTION_FINISH_LANDING : 0;

    (void)self;
    return parameter_should_be(needed |
                               (value >= 0 && value <= UINT16_MAX ? (int)value & harmless : 0));
}

static struct parameter_verdict judge_low_charge(const struct parameter_facts *facts,
                                                 const struct parameter_judge *self, double value)
{
    double capacity = parameter_value(facts, "BATT_CAPACITY");

    (void)self;
    return parameter_should_be(value >= capacity / 10 ? value : ceil(capacity / 8));
}

static struct parameter_verdict judge_critical_charge(const struct parameter_facts *facts,
                                                      const struct parameter_judge *self,
                                                      double value)
{
    double capacity = parameter_value(facts, "BATT_CAPACITY");

    (void)self;
    return parameter_should_be(value > 0 && value < capacity / 10 ? value : ceil(capacity / 16));
}

/* The judge's limits are volts for each cell, from the pack's usual figure. A limit for the wrong
 * pack could land the aircraft on a good battery, so nothing is set while the pack is in doubt. */
static struct parameter_verdict judge_voltage(const struct parameter_facts *facts,
                                              const struct parameter_judge *self, double value,
                                              double usual_v)
{
    if (!facts->pack.cell_count) {
        return parameter_user_must_set(NAN);
    }
    double off_v = round(100 * (value - usual_v) / facts->pack.cell_count) / 100;
    bool fits = (float)off_v >= self->least && (float)off_v <= self->most;

    if (facts->is_pack_in_doubt) {
        return parameter_user_must_set(fits ? value : NAN);
    }
    return parameter_should_be(fits ? value : usual_v);
}

static struct parameter_verdict judge_low_voltage(const struct parameter_facts *facts,
                                                  const struct parameter_judge *self, double value)
{
    return judge_voltage(facts, self, value, pack_low_v(facts->pack));
}

/* ArduCopter will not arm unless the critical voltage is below the low voltage. */
static struct parameter_verdict judge_critical_voltage(const struct parameter_facts *facts,
                                                       const struct parameter_judge *self,
                                                       double value)
{
    return judge_voltage(facts, self, value < parameter_value(facts, "BATT_LOW_VOLT") ? value : 0,
                         pack_critical_v(facts->pack));
}

static struct parameter_verdict judge_return_height(const struct parameter_facts *facts,
                                                    const struct parameter_judge *self,
                                                    double value)
{
    (void)self;
    (void)value;
    return parameter_should_be_height(facts, round(facts->heights.return_m * MAVLINK_CM_PER_M) /
                                                 MAVLINK_CM_PER_M);
}

/* 0 stands for the speed of any other descent. */
static struct parameter_verdict judge_zero_or_range(const struct parameter_facts *facts,
                                                    const struct parameter_judge *self,
                                                    double value)
{
    return value == 0 ? parameter_should_be(0) : parameter_judge_range(facts, self, value);
}

/* Any aircraft can fly slower, but only the user knows whether it can fly faster. */
static struct parameter_verdict judge_cruise_speed(const struct parameter_facts *facts,
                                                   const struct parameter_judge *self, double value)
{
    return value > self->most ? parameter_should_be(self->usual)
                              : parameter_judge_least(facts, self, value);
}

/* For a parameter that is only read. */
static struct parameter_verdict judge_any(const struct parameter_facts *facts,
                                          const struct parameter_judge *self, double value)
{
    (void)facts;
    (void)self;
    return parameter_user_must_set(value);
}

/* clang-format off */

/* ArduCopter 4.7 renames some parameters, and changes their centimetres to metres. Its development
 * builds have some of the new names and not others, so the version does not say which to use. */
#define NAMED(name)          { { name, 1 } }
#define RENAMED(old, new)    { { old, 1 }, { new, 1 } }
#define RESCALED(old, new)   { { old, MAVLINK_CM_PER_M }, { new, 1 } }

#define EXACTLY(value)              { parameter_judge_range, value, value, value }
#define BETWEEN(least, most, usual) { parameter_judge_range, least, most, usual }
#define EITHER(one, other, usual)   { parameter_judge_either, one, other, usual }
#define AT_LEAST(least)             { parameter_judge_least, least, 0, 0 }
#define JUDGED_BY(function)         { function, 0, 0, 0 }

static const struct parameter_rule RULES[] = {
    /* The return when this computer dies */
    { NAMED("FS_GCS_ENABLE"), PARAMETER_ALWAYS, EXACTLY(1),
      "return when this computer falls silent" },
    { NAMED("FS_GCS_TIMEOUT"), PARAMETER_ALWAYS, { judge_timeout, 3, 15, 10 },
      "notice this computer's silence within 15 s" },
    { RENAMED("SYSID_MYGCS", "MAV_GCS_SYSID"), PARAMETER_ALWAYS, JUDGED_BY(judge_heartbeat_id),
      "listen for this computer's own system id" },
    { NAMED("MAV_GCS_SYSID_HI"), PARAMETER_IF_PRESENT, JUDGED_BY(judge_last_id),
      "listen for no other system id" },
    { NAMED("FS_OPTIONS"), PARAMETER_ALWAYS, JUDGED_BY(judge_options),
      "apply that failsafe in AUTO and BRAKE too, and drop no payload; "
      "with shared heights, fly on if the pilot's transmitter is lost" },
    { NAMED("GUID_TIMEOUT"), PARAMETER_ALWAYS, BETWEEN(1, 3, 3),
      "stop within 3 s if this computer dies under manual control" },

    /* The other failsafes */
    { NAMED("FS_THR_ENABLE"), PARAMETER_ALWAYS, EITHER(0, 1, 1),
      "return straight home, or carry on, when the pilot's transmitter is lost" },
    { NAMED("FS_EKF_ACTION"), PARAMETER_ALWAYS, EITHER(1, 3, 1),
      "land when the position is lost, rather than drift" },
    { NAMED("FS_EKF_THRESH"), PARAMETER_ALWAYS, BETWEEN(0.6F, 1, 0.8F),
      "notice a lost position, without false alarms" },
    { NAMED("FS_DR_ENABLE"), PARAMETER_ALWAYS, EXACTLY(ACTION_RTL),
      "return straight home when it flies by dead reckoning" },
    { NAMED("FS_VIBE_ENABLE"), PARAMETER_ALWAYS, EXACTLY(1),
      "do not climb away when vibration upsets the height" },

    /* The battery */
    { NAMED("BATT_MONITOR"), PARAMETER_ALWAYS, AT_LEAST(1),
      "measure the battery, with the monitor that is fitted" },
    { NAMED("BATT_CAPACITY"), PARAMETER_ALWAYS, AT_LEAST(1),
      "know the capacity of the pack that is fitted" },
    { NAMED("MOT_BAT_VOLT_MAX"), PARAMETER_IF_PRESENT, JUDGED_BY(judge_any),
      "without a battery-pack setting: give the voltage of a full pack" },
    { NAMED("MOT_BAT_VOLT_MIN"), PARAMETER_IF_PRESENT, JUDGED_BY(judge_any),
      "without a battery-pack setting: give the voltage of an empty pack" },
    { NAMED("BATT_LOW_MAH"), PARAMETER_ALWAYS, JUDGED_BY(judge_low_charge),
      "treat the battery as low with a tenth or more left" },
    { NAMED("BATT_LOW_VOLT"), PARAMETER_ALWAYS, { judge_low_voltage, -0.1F, 0.2F, 0 },
      "notice a low battery by its voltage too, for the pack that is fitted" },
    { NAMED("BATT_CRT_VOLT"), PARAMETER_ALWAYS, { judge_critical_voltage, -0.2F, 0.1F, 0 },
      "notice a critical battery by its voltage too, for the pack that is fitted" },
    { NAMED("BATT_LOW_TIMER"), PARAMETER_ALWAYS, BETWEEN(5, 20, 10),
      "act on those voltages within 20 s, but not on a brief sag" },
    { NAMED("BATT_FS_VOLTSRC"), PARAMETER_ALWAYS, EXACTLY(0),
      "compare them with the voltage under load" },
    { NAMED("BATT_FS_LOW_ACT"), PARAMETER_ALWAYS, EXACTLY(ACTION_RTL),
      "return when the battery is low" },
    { NAMED("BATT_CRT_MAH"), PARAMETER_ALWAYS, JUDGED_BY(judge_critical_charge),
      "treat the battery as critical only when it is nearly empty" },
    { NAMED("BATT_FS_CRT_ACT"), PARAMETER_ALWAYS, EXACTLY(ACTION_LAND),
      "land, rather than fall, when the battery is critical" },

    /* The return */
    { RESCALED("RTL_ALT", "RTL_ALT_M"), PARAMETER_ALWAYS, JUDGED_BY(judge_return_height),
      "return at this vehicle's own height" },
    { RESCALED("RTL_ALT_FINAL", "RTL_ALT_FINAL_M"), PARAMETER_ALWAYS, EXACTLY(0),
      "land at the end of a return" },
    { RESCALED("RTL_CLIMB_MIN", "RTL_CLIMB_MIN_M"), PARAMETER_ALWAYS, EXACTLY(0),
      "never climb into the next vehicle's height" },
    { NAMED("RTL_CONE_SLOPE"), PARAMETER_ALWAYS, EXACTLY(COPTER_RETURN_CONE_SLOPE),
      "climb to the return height unless it is over its pad" },
    { NAMED("RTL_ALT_TYPE"), PARAMETER_ALWAYS, EXACTLY(0),
      "return at a constant height, whatever the terrain" },
    { RESCALED("RTL_SPEED", "RTL_SPEED_MS"), PARAMETER_ALWAYS, EXACTLY(0),
      "return at its cruising speed" },
    { NAMED("RTL_LOIT_TIME"), PARAMETER_ALWAYS, BETWEEN(0, 5000, 5000),
      "pause over the pad for 5 s at most" },
    { NAMED("RALLY_TOTAL"), PARAMETER_ALWAYS, EXACTLY(0),
      "return to the pad, not to a rally point" },

    /* The speeds that core/flight/performance.c assumes, give or take a tenth */
    { RESCALED("WPNAV_SPEED", "WP_SPD"), PARAMETER_ALWAYS, { judge_cruise_speed, 9, 11, 10 },
      "cruise at 9 to 11 m/s, if the aircraft can fly that fast" },
    { RESCALED("WPNAV_ACCEL", "WP_ACC"), PARAMETER_ALWAYS, AT_LEAST(2),
      "brake at 2 m/s/s or more, if the aircraft can brake that hard" },
    { RESCALED("WPNAV_SPEED_UP", "WP_SPD_UP"), PARAMETER_ALWAYS, BETWEEN(2.25F, 2.75F, 2.5F),
      "climb at about 2.5 m/s" },
    { RESCALED("WPNAV_SPEED_DN", "WP_SPD_DN"), PARAMETER_ALWAYS, BETWEEN(1.35F, 1.65F, 1.5F),
      "descend at about 1.5 m/s" },
    { RESCALED("LAND_SPEED_HIGH", "LAND_SPD_HIGH_MS"), PARAMETER_ALWAYS,
      { judge_zero_or_range, 1.35F, 1.65F, 0 }, "begin a landing at that same speed" },
    { RESCALED("LAND_ALT_LOW", "LAND_ALT_LOW_M"), PARAMETER_ALWAYS, BETWEEN(9, 11, 10),
      "slow down for about the last 10 m of a landing" },
    { RESCALED("LAND_SPEED", "LAND_SPD_MS"), PARAMETER_ALWAYS, BETWEEN(0.45F, 0.55F, 0.5F),
      "end a landing at about 0.5 m/s" },

    /* Any fence that is on, whether the user's own or the site's */
    { NAMED("FENCE_AUTOENABLE"), PARAMETER_IF_PRESENT, EITHER(0, 3, 0),
      "never switch the fence on or off in the air" },
    { NAMED("FENCE_ACTION"), PARAMETER_IF_PRESENT, { copter_judge_range_if_fenced, 1, 1, 1 },
      "with a fence: return straight home after a breach" },
    { NAMED("FENCE_MARGIN"), PARAMETER_IF_PRESENT, { copter_judge_range_if_fenced, 1, 10, 2 },
      "with a fence: keep 1 to 10 m inside its limits" },
    { NAMED("FENCE_MARGIN_XY"), PARAMETER_IF_PRESENT, { copter_judge_side_margin, 1, 10, 0 },
      "with a fence: keep that margin from its sides too, or another of 1 to 10 m" },
    { NAMED("FENCE_ALT_MAX"), PARAMETER_IF_PRESENT, JUDGED_BY(copter_judge_fence_ceiling),
      "with a fence: allow every height up to the ceiling setting, or lower that setting" },
    { NAMED("FENCE_ALT_MIN"), PARAMETER_IF_PRESENT, JUDGED_BY(copter_judge_fence_floor),
      "with a floor: allow the take-off, the landing and the lowest ground" },
    { NAMED("FENCE_ALT_MAX_TP"), PARAMETER_IF_PRESENT,
      { copter_judge_range_if_fenced, FRAME_ABOVE_HOME, FRAME_ABOVE_HOME, FRAME_ABOVE_HOME },
      "with a fence: count its ceiling from the pad" },
    { NAMED("FENCE_ALT_MIN_TP"), PARAMETER_IF_PRESENT,
      { copter_judge_range_if_fenced, FRAME_ABOVE_HOME, FRAME_ABOVE_HOME, FRAME_ABOVE_HOME },
      "with a fence: count its floor from the pad" },
    { NAMED("FENCE_RADIUS"), PARAMETER_IF_PRESENT, JUDGED_BY(copter_judge_fence_radius),
      "with a circular fence: the site needs a fence that lies inside the circle; "
      "or remove the circle by taking 2 from FENCE_TYPE" },

    /* The site's zones */
    { NAMED("FENCE_TYPE"), PARAMETER_FOR_ZONES, JUDGED_BY(copter_judge_fence_kinds),
      "with a fence: enable polygons and circles" },
    { NAMED("FENCE_ENABLE"), PARAMETER_FOR_ZONES, JUDGED_BY(copter_judge_fence_switch),
      "with a fence: enforce it" },
    { NAMED("OA_TYPE"), PARAMETER_FOR_ZONES, EXACTLY(PLANNER_DIJKSTRA),
      "with a fence: plan the return round the zones; reboot after a change" },
    { NAMED("OA_MARGIN_MAX"), PARAMETER_FOR_ZONES, EXACTLY(PLANNER_MARGIN_M),
      "with a fence: keep the margin that the ground plans for" },
};

/* clang-format on */

_Static_assert(COUNT_OF(RULES) <= PARAMETER_MAX_RULES, "their values must fit");

const struct parameter_rule *copter_parameter_rules(size_t *count)
{
    *count = COUNT_OF(RULES);
    return RULES;
}

struct cell_range {
    int least_mv, most_mv;
};

/* What users give a cell of each chemistry. The gaps are values that are used for two chemistries:
 * 4.4 V for a full LiPo or LiHV cell, and 3.0 V for an empty LiPo or Li-ion cell. No two packs,
 * whatever their sizes, fit the same pair of voltages. */
static const struct {
    struct cell_range full, empty;
} CELL_VOLTAGES[PACK_CHEMISTRY_COUNT] = {
    [PACK_LIPO] = { { 4150, 4280 }, { 3200, 3600 } },
    [PACK_LIHV] = { { 4330, 4370 }, { 3200, 3600 } },
    [PACK_LI_ION] = { { 4080, 4250 }, { 2500, 2900 } },
};

static bool is_in_cell_range(double pack_v, int cell_count, struct cell_range range)
{
    double cell_mv = round(1000 * pack_v / cell_count);

    return cell_mv >= range.least_mv && cell_mv <= range.most_mv;
}

struct pack copter_identify_pack(const struct parameter_facts *facts)
{
    double full_v = parameter_value(facts, "MOT_BAT_VOLT_MAX");
    double empty_v = parameter_value(facts, "MOT_BAT_VOLT_MIN");

    for (int cell_count = PACK_FEWEST_CELLS; cell_count <= PACK_MOST_CELLS; cell_count++) {
        for (int chemistry = 0; chemistry < PACK_CHEMISTRY_COUNT; chemistry++) {
            if (is_in_cell_range(full_v, cell_count, CELL_VOLTAGES[chemistry].full) &&
                is_in_cell_range(empty_v, cell_count, CELL_VOLTAGES[chemistry].empty)) {
                return (struct pack){ cell_count, (enum pack_chemistry)chemistry };
            }
        }
    }
    return (struct pack){ 0 };
}

bool copter_watches_other_id(const struct parameter_facts *facts)
{
    double own_id = facts->heartbeat_id;

    return islessgreater(parameter_value(facts, "SYSID_MYGCS"), own_id) ||
           parameter_value(facts, "MAV_GCS_SYSID_HI") > own_id;
}

const struct failsafe_action COPTER_FAILSAFE_ACTIONS[] = {
    { "FS_GCS_ENABLE", .returns = 1, .lands = 5 },
    { "BATT_FS_LOW_ACT", .returns = ACTION_RTL, .lands = ACTION_LAND },
    { "FS_THR_ENABLE", .returns = 1, .lands = 3 },
    { "FENCE_ACTION", .returns = 1, .lands = 2 },
    { "FS_DR_ENABLE", .returns = ACTION_RTL, .lands = ACTION_LAND },
    { .name = NULL },
};
