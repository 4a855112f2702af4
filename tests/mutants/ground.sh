# shellcheck shell=bash
# The ground's safety rules, each with a change that breaks it. See ./run.

mutant layers "keep off higher columns" ground/airspace/layers.c "other->id > vehicle->id" "false"
mutant layers "climb only when clear" ground/airspace/layers.c "other->id < vehicle->id" "false"
mutant layers "keep off a low measurement" ground/airspace/layers.c "held->descends &&" "false &&"
mutant layers "stay down under a high one" ground/airspace/layers.c "held->is_above ||" ""
mutant layers "a clearance has the way home" ground/airspace/layers.c "clearance->from, clearance->to, pad)" \
    "clearance->from, clearance->to, clearance->to)"
mutant layers "a silent one keeps its airspace" ground/fleet/fleet_vehicle.c \
    "!vehicle->safety.is_presumed_down" "vehicle->contact.is_online"
mutant layers "clearances outlast a restart" sql/missions/vehicles.c "place_at(&rows, 13)" "place_at(&rows, 1)"
mutant layers "reserve" ground/checks/battery.c "reserve_pct(battery) +" ""
mutant layers "a point counts once" ground/dispatch/order_results.c "if (is_new)" "if (reading.task_id)"
mutant layers "release after a battery" ground/checks/battery.c "status->battery_pct >=" "false &&"
mutant layers "no mission hangs" ground/assign/replanning.c "taker->assignment.handed_point_id = point_id" ""
mutant layers "a clearance has the detours" ground/airspace/layers.c "clearance->detours.is_drawn &&" "false &&"
mutant layers "no driven take-off under a leg" ground/checks/availability.c "vehicle->status.landed && airspace" "false && airspace"
mutant layers "every change of duty is listed" ground/fleet/duty.c "TO_SAFETY | TO(IDLE) |" "TO_SAFETY |"
mutant swarm "a newcomer is told of it" ground/radio/downlink.c "traffic_relay_send(downlink->traffic, downlink->node);" ""
