# shellcheck shell=bash
# The flown zones are never less strict than the site's shapes, and an autopilot can plan round
# them. Each rule has a change that breaks it. See ./run.

tested_by unit/zones/simplify

mutant layers "zones: a merged area has the highest top" core/geo/simplify/groups.c \
    ".zone.top_m = fmax(" ".zone.top_m = fmin("
mutant layers "zones: a low area covers no higher one" core/geo/outlines.c \
    "outline->zone.top_m < keep_out->zone.top_m ||" ""
mutant layers "zones: an area across an edge is not covered" core/geo/outlines.c \
    "keep_out->zone.radius_m + TOUCHING_M" "0"
mutant layers "zones: only a notch is dropped" core/geo/simplify/reducer.c \
    "return plane_turn(a, b, c) <= 0 ||" "return true ||"
mutant layers "zones: new edges allow for rounding" core/geo/simplify/versions.c "SLACK_M = 0.015" "SLACK_M = 0"
mutant layers "zones: the turning points are limited" core/geo/zones.c "turns <= ZONES_MAX_TURNS &&" ""

tested_by fleet/fence

mutant layers "zones: a changed top renews them" core/geo/outlines.c "zone->radius_m, zone->top_m," "zone->radius_m,"
mutant layers "zones: a changed radius renews them" core/geo/outlines.c "zone->radius_m, zone->top_m," "zone->top_m,"
mutant layers "zones: a moved shape renews them" core/geo/outlines.c "zone->corner_count * sizeof(struct geo_point)" "0"
mutant layers "zones: no memory, no flight" vehicle/autopilot/planner_memory.c \
    "memory->free_bytes >= memory->needed_bytes" "true"
mutant layers "zones: no memory, no change in flight" vehicle/safety/geofence.c \
    "cruise_m) && state->armed" "cruise_m) && false"
