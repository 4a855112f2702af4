# shellcheck shell=bash
# The rules for stops that pass through a swarm, each with a change that breaks it. See ./run.

tested_by unit/stop_relay fleet/relay

mutant swarm "relay: the beacon lists stops" ground/radio/downlink.c \
    "fleet->config->limits.shares_heights && is_owed_order(vehicle)" "false"
mutant swarm "relay: a hold stays a hold" ground/dispatch/safety.c \
    "!is_stop_being_relayed(safety, vehicle)" "true"
mutant swarm "relay: vehicles pass stops on" vehicle/radio/stop_relay.c \
    "is_needed && age_ms < REPEAT_FOR_MS" "false"
mutant swarm "relay: the newest list counts" vehicle/radio/stop_relay.c \
    "stops->beacon_ms > relay->newest.beacon_ms" "stops->beacon_ms"
mutant swarm "relay: work overrides old stops" vehicle/radio/stop_relay.c \
    "relay->newest.beacon_ms > relay->ordered_ms" "true"
mutant swarm "relay: no landing by a pad" vehicle/orders/relayed_stop.c \
    "geo_distance_m(place, other->pad) < MARGIN_PADS_PACED_M" "false"
