# shellcheck shell=bash
# The guards of work that moves inside its space, each with a change that breaks it. See ./run.

tested_by fleet/work/space

mutant layers "space: a place is within the radius" vehicle/safety/envelope.c \
    "space_distance_m(&space, to->point) > SPACE_SLACK_M" "false"
mutant layers "space: a moving reading has a fresh place" vehicle/script/lua_report.c \
    "!work_space_is_point(&order->work.space)" "false"
mutant layers "space: a place is not below it" vehicle/safety/envelope.c "to->height_m < space.low_m - ROUNDING_M" "false"
mutant layers "space: a place is not above it" vehicle/safety/envelope.c "to->height_m > space.high_m + ROUNDING_M" "false"
mutant layers "space: a leg stays inside" vehicle/safety/envelope.c \
    "!space_contains_line(&space, from->point, to->point)" "false"
mutant layers "space: no mission after a move" vehicle/safety/envelope.c "flight->has_moved_in_space" "false"
mutant layers "space: a move begins inside" vehicle/script/lua_space.c "!is_at_rest_inside(bindings, &space)" "false"
mutant layers "space: no corner is cut" vehicle/separation/layers_path.c "> SPACE_CORNER_M" "> 1000"
mutant layers "space: a protocol's end brakes" vehicle/orders/orders.c "if (must_brake)" "if (false)"
mutant layers "space: work is done only at its place" vehicle/script/protocol.c "!bindings->run.has_reached_space" "false"
mutant layers "space: the time limit follows the work" vehicle/script/protocol.c "WORK_OVERRUN = 3" "WORK_OVERRUN = 0"
mutant layers "space: a descent in it is expected" vehicle/orders/descent_watch.c \
    "protocol_is_descending_in_space(orders->protocol)" "false"
mutant layers "space: manual control is told of it" vehicle/separation/layers.c "describe_space(order, &intent);" ""
mutant swarm "space: back to the line" vehicle/traffic/steering.c "return_to_line(steering);" ""
mutant layers "space: routes home from all of it" ground/airspace/layers.c "is_near_space(clearance, holder, column))" "false)"
mutant layers "space: a low path is a column" ground/airspace/layers.c "space_segment_end(&space, i)" "space.places[i]"
mutant layers "space: a high one keeps others down" ground/airspace/airspace.c "work.high_m >" "to.height_m >"
mutant layers "space: a low one is a column" ground/airspace/airspace.c "work.low_m <" "to.height_m <"
mutant layers "space: it outlasts a restart" sql/missions/vehicles.c "db_text(space)" "db_text(NULL)"
mutant layers "space: it keeps from the zones" ground/checks/reachability.c "space.radius_m == 0 ||" "true ||"
mutant layers "space: it keeps to the height limits" ground/checks/reachability.c "heights_m[i] > 0 &&" "false &&"
mutant layers "space: the battery covers the work" core/flight/performance.c "fmax(stated_s, least_s)" "least_s"
mutant layers "space: the battery covers its climbs" core/flight/performance.c "fmax(stated_s, least_s)" "stated_s"
mutant layers "space: the battery covers its edge" core/flight/performance.c "worked_s + from_edge_s" "worked_s"
