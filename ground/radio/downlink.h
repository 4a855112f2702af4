/* Fills the ground's radio slot: the beacon, then orders, zones, auction points, backfill
 * requests, terrain and scripts, in order of urgency. */
#pragma once

#include "ground/assign/swarm_auction.h"
#include "ground/checks/height_watch.h"
#include "ground/dispatch/result_batches.h"
#include "ground/fleet/receipts.h"
#include "ground/radio/backfill_gaps.h"
#include "ground/radio/terrain_sender.h"
#include "ground/radio/traffic_relay.h"
#include "ground/scripts/script_recorder.h"
#include "ground/scripts/script_sender.h"

/* Orders are sent in these rounds. */
enum downlink_round {
    DOWNLINK_SAFETY_ORDERS, /* Orders to wait or land, for vehicles that are in contact. */
    DOWNLINK_WORK_ORDERS,
    DOWNLINK_SILENT_VEHICLES, /* Orders to wait or land, for vehicles that are out of contact. */
    DOWNLINK_ROUND_COUNT
};

struct downlink {
    struct mesh_node *node;
    const struct fleet_state *fleet;
    struct receipts *receipts;
    struct result_batches *batches;
    const struct site_zones *zones;
    const struct airspace *airspace;
    const struct height_watch *heights;
    const struct availability *availability;
    const struct battery *battery;
    const struct active_missions *missions;
    struct swarm_auction *auction;
    struct backfill_gaps *backfill;
    struct traffic_relay *traffic;
    struct script_sender *script_sender;
    struct script_recorder *script_recorder;
    struct terrain_sender *terrain_sender;

    size_t next_to_order[DOWNLINK_ROUND_COUNT]; /* Indexes into the fleet's vehicles. */
    size_t zone_parts_sent;
    bool zones_go_first;
    bool terrain_goes_first;
    size_t slots_without_scripts;
    size_t spare_slot_count; /* The slots that have had bytes to spare for scripts. */
};

/* Call this once in each of the ground's slots. */
void downlink_fill_slot(struct downlink *downlink);
