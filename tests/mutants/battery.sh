# shellcheck shell=bash
# The rules of the battery level, each with a change that breaks it. See ./run.

tested_by unit/gauge fleet/{battery,blame,firmware}

mutant layers "battery: a policy waits for a pack only so long" ground/assign/replanning.c \
    "now_ms - replanning->kept_since_ms < WAIT_LIMIT_MIN" "0 < WAIT_LIMIT_MIN"

gauge=vehicle/battery/gauge.c
mutant layers "battery: the time flown" "$gauge" "fmax(record->counted_pct, record->timed_pct)" "record->counted_pct"
mutant layers "battery: the count" "$gauge" "fmax(record->counted_pct, record->timed_pct)" "record->timed_pct"
mutant layers "battery: the voltage" "$gauge" "fmin(budget_pct(record), record->voltage_pct)" "budget_pct(record)"
mutant layers "battery: a used pack" "$gauge" ".start_pct = start_pct" ".start_pct = 100"
mutant layers "battery: a monitor may read high" "$gauge" "resting_v / (1 + PACK_MONITOR_ERROR)" "resting_v"
mutant layers "battery: sag is no alarm" "$gauge" "HEAVY_LOAD * record->sag_v" "0"
mutant layers "battery: a restart keeps the time" "$gauge" "store.saved &&" "false &&"
mutant layers "battery: a reboot is no new pack" "$gauge" "is_rebooted && gauge->is_restored" "is_rebooted"
mutant layers "battery: an old record is doubted" "$gauge" "!is_same_boot || unseen_s > RECENT_RECORD_S" "false"
mutant layers "battery: no pack is guessed" "$gauge" "gauge_set_pack(gauge, pack);" \
    "pack.cell_count += 3 * !pack.cell_count; gauge_set_pack(gauge, pack);"
mutant layers "battery: the setting wins" vehicle/autopilot/autopilot.c "autopilot->has_pack_setting ||" "false ||"
mutant layers "battery: both voltages name the pack" vehicle/autopilot/ardupilot/copter_parameters.c \
    "is_in_cell_range(empty_v, cell_count, CELL_VOLTAGES[chemistry].empty)" "empty_v >= 0"
mutant layers "battery: the voltage after a landing" "$gauge" "level_pct(record) - most_pct >= 1" "false"
mutant layers "battery: a landed pack recovers" "$gauge" "LANDED_RECOVERY_V * unsettled" "0 * unsettled"
mutant layers "battery: endurance is sent" ground/radio/downlink.c "(uint32_t)fleet->config->endurance_s" "0"
mutant layers "battery: a swarm uses the gauge" vehicle/swarm/swarm.c \
    "gauge_level_pct(&swarm->autopilot->gauge)" "swarm->autopilot->state.battery_pct"
mutant layers "battery: the ground times a pack" ground/checks/battery.c \
    "status.battery_pct - floor(uncounted_pct(config, vehicle))" "status.battery_pct"
mutant layers "blame: not for a takeover" ground/dispatch/order_results.c "!failure->overruled &&" ""
mutant layers "blame: not for a part of a pack" ground/dispatch/safety.c "vehicle->battery.is_spent_on_one_attempt" "true"
mutant layers "blame: not for a ground's stop" ground/assign/swarm_auction.c "&& has_stood_still" "&& false"
mutant layers "battery: a barely flown pack is replaced" vehicle/battery/gauge.c "timed_pct < BARELY_FLOWN_PCT" "timed_pct == 0"
mutant layers "battery: a record is checked while armed" "$gauge" \
    "!state->armed || gauge->is_restored || has_rebooted(record, state)" "!state->armed"
mutant layers "battery: a full voltage ends a low level" "$gauge" "return record->has_voltage_moved &&" "return false &&"
mutant layers "battery: a stuck voltage ends no low level" "$gauge" "return record->has_voltage_moved &&" "return"
