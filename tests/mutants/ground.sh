# shellcheck shell=bash
# The ground's safety rules, each with a change that breaks it. See ./run.

mutant layers "keep off higher columns" ground/airspace/layers.c "other > member" "false"
mutant layers "climb only when clear" ground/airspace/layers.c "other < member" "false"
mutant layers "keep off a low measurement" ground/airspace/layers.c "other->clearance.dips &&" "false &&"
mutant layers "stay down under a high one" ground/airspace/layers.c "other->record.clearance.is_above ||" ""
mutant layers "a clearance has the way home" ground/airspace/layers.c "clearance->from, clearance->to, pad)" \
    "clearance->from, clearance->to, clearance->to)"
mutant layers "a silent one keeps its airspace" ground/fleet/fleet_vehicle.c "!member->is_presumed_down" "member->online"
mutant layers "clearances outlast a restart" sql/missions/vehicles.c "place_at(&rows, 13)" "place_at(&rows, 1)"
mutant layers "reserve" ground/fleet/battery.c "ground->config.limits.reserve_pct +" ""
mutant layers "a point counts once" ground/radio/uplink.c "if (first_for_its_point)" "if (true)"
mutant layers "release after a battery" ground/fleet/service.c "status->battery_pct >=" "false &&"
mutant layers "no mission hangs" ground/fleet/dispatch.c "blocker->handed_point_id = point_id" ""
mutant layers "a clearance has the detours" ground/airspace/layers.c "clearance->detours.is_drawn &&" "false &&"
mutant layers "no driven take-off under a leg" ground/fleet/fleet_vehicle.c "member->status.landed && airspace" "false && airspace"
mutant swarm "a newcomer is told of it" ground/radio/downlink.c "traffic_tell_of_absentees(ground);" ""
