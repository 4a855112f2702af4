# shellcheck shell=bash
# The rules by which missions share a fleet, each with a change that breaks it. See ./run.

tested_by fleet/{sharing,requests}

mutant layers "missions: a point belongs to its mission" ground/missions/progress.c \
    "vehicle->work.mission_id != mission->id ||" ""
mutant layers "missions: an idle vehicle is passed on" ground/assign/replanning.c \
    "candidates & ~replanning->declined" "candidates"
mutant layers "missions: a priority pre-empts" ground/assign/sharing.c "return lead > 0 ||" "return"
mutant layers "missions: an equal does not pre-empt" ground/assign/sharing.c "lead > 0" "lead >= 0"
mutant layers "missions: a short measurement is finished" ground/assign/sharing.c \
    "left_ms <= WORTH_FINISHING_MS" "false"
mutant layers "missions: a pause stops its vehicles" ground/assign/active_missions.c \
    "active && progress_is_fleet_paused(&active->progress)" "false"
mutant layers "missions: a standing request gives turns" ground/assign/sharing.c \
    "now_ms >= sharing->next_turn_ms" "false"
mutant layers "missions: a turn is not pre-empted" ground/assign/sharing.c \
    "other == round->turn && is_standing(active)" "false"
mutant layers "missions: the later mission makes way" ground/assign/sharing.c \
    "blocker->share.makes_way_for = vehicle->id;" ""
mutant layers "missions: a long queue hides no request" ground/dispatch/mission_choice.c \
    "walk->left &= ~kept;" ""
mutant swarm "missions: one swarm at a time" ground/assign/sharing.c \
    "round->swarm || is_turn_of_other_swarm" "is_turn_of_other_swarm"
mutant layers "missions: all measured is done" sql/missions/missions.c "ok && is_measured" "false"
