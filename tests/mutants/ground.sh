# shellcheck shell=bash
# The ground's safety rules, each with a change that breaks it. See ./run.

tested_by fleet/{safety,bad_disk,mission,fence,manual,double_fault,traffic,battery}

mutant layers "keep off higher columns" ground/airspace/layers.c "other->id > vehicle->id" "false"
mutant layers "climb only when clear" ground/airspace/layers.c "other->id < vehicle->id" "false"
mutant layers "sinking clears no column" ground/airspace/airspace.c "return !lowest ||" "return true || !lowest ||"
mutant layers "keep off a low measurement" ground/airspace/layers.c "held->descends &&" "false &&"
mutant layers "stay down under a high one" ground/airspace/layers.c "held->is_above ||" ""
mutant layers "a clearance has the way home" ground/airspace/layers.c "clearance->from, clearance->to, pad)" \
    "clearance->from, clearance->to, clearance->to)"
mutant layers "a silent one keeps its airspace" ground/fleet/fleet_vehicle.c \
    "!vehicle->safety.is_presumed_down" "vehicle->contact.is_online"
mutant layers "clearances outlast a restart" sql/missions/vehicles.c "place_at(&rows, 13)" "place_at(&rows, 1)"
mutant layers "reserve" ground/checks/battery.c "reserve_pct(battery) +" ""
mutant layers "a point counts once" ground/dispatch/order_results.c "!is_added ||" "!reading->task_id ||"
mutant layers "release after a battery" ground/checks/battery.c "status->battery_pct >=" "false &&"
mutant layers "no mission hangs" ground/assign/replanning.c "taker->assignment.handed_point_id = point_id" ""
mutant layers "a clearance has the detours" ground/airspace/layers.c "clearance->detours.is_drawn &&" "false &&"
mutant layers "no driven take-off under a leg" ground/checks/availability.c "vehicle->status.landed && airspace" "false && airspace"
mutant layers "every change of duty is listed" ground/fleet/duty.c "TO_SAFETY | TO(IDLE) |" "TO_SAFETY |"
mutant swarm "a newcomer is told of it" ground/radio/downlink.c "traffic_relay_send(downlink->traffic, downlink->node);" ""
mutant layers "disk: an order waits to be stored" ground/radio/downlink.c "!awaits_storage &&" ""
mutant layers "disk: a stop does not wait" ground/radio/downlink.c "duty->takes_new_airspace &&" ""
mutant layers "disk: an abort stops at once" ground/operator/mission_commands.c \
    "vehicle->work.mission_id == mission_id ||" ""
mutant layers "disk: beacons never pause" ground/ground.c "if (mesh_begin_turn(&ground->node, now_ms))" \
    "if (mesh_begin_turn(&ground->node, now_ms) && store_is_idle(&ground->store))"
mutant layers "disk: an answer does not wait" ground/operator/command_answers.c "LONGEST_WAIT_MS = 100" \
    "LONGEST_WAIT_MS = 1000"
mutant layers "disk: a stop is replayed" ground/operator/operator_commands.c \
    "!replay(commands, logged, err)" "false"
mutant layers "disk: a resume is not replayed" ground/operator/operator_commands.c \
    "!command || command->starts_flights" "!command"
mutant layers "disk: doubt recalls the fleet" ground/operator/operator_commands.c "if (has_lost_commands)" "if (false)"
mutant layers "disk: vehicles witness a hold" ground/dispatch/service.c "restore_lost_hold(journal, vehicle, status);" ""
mutant layers "disk: a witness waits to be heard" vehicle/status.c "(status->is_held && !is_heard)" "false"
mutant layers "disk: a stale mission is not opened" ground/dispatch/mission_switch.c "is_out_of_date(task))" "false)"
mutant layers "disk: commands reach the audit log" ground/operator/operator_commands.c "command_log_store(log, logged);" ""
mutant layers "disk: an order id is not reused" ground/radio/uplink.c "is_first_status &&" "false &&"
mutant layers "disk: a replayed pause holds the fleet" ground/operator/operator_commands.c "logged->has_fleet" "false"
mutant layers "disk: a write does not wait for a sync" ground/record/command_log.c "if (!log->job && log->written" \
    "if (!log->job && !log->sync_job && log->written"
mutant layers "disk: a failed read skips no stop" ground/operator/operator_commands.c "err->kind == ERROR_NOT_FOUND" "true"
mutant layers "no vehicle is left hovering" ground/dispatch/manual_control.c "vehicle->status.still &&" "false &&"

tested_by fleet/traffic

mutant swarm "a silent vehicle's pad outlasts a restart" ground/radio/traffic_relay.c "geo_is_fix(vehicle->pad);" "false;"
mutant swarm "no claim beside a forgotten claim" vehicle/radio/neighbours.c "other->is_guess &&" "false &&"

tested_by fleet/swarm

mutant swarm "work does not replace an unheard return" ground/dispatch/dispatch.c \
    "is_wanted && fleet_vehicle_duty(vehicle)->has_order" "is_wanted && vehicle->work.duty == DUTY_HOLDING"

tested_by fleet/work/watch

mutant layers "a late estimator is left alone" ground/assign/replanning.c "plan->was_field_late" "false"
mutant layers "a policy waits for it only once" ground/assign/policy/run.c "|| guard->was_late" ""
mutant layers "a pack is sent home early only once" ground/checks/battery.c \
    "!vehicle->battery.was_sent_early &&" ""
