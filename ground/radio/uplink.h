/* Hands each message from a vehicle to the modules that deal with it. */
#pragma once

#include "ground/checks/height_watch.h"
#include "ground/dispatch/manual_control.h"
#include "ground/dispatch/result_batches.h"
#include "ground/operator/vehicle_report.h"
#include "ground/radio/backfill_gaps.h"
#include "ground/radio/terrain_sender.h"
#include "ground/radio/traffic_relay.h"
#include "ground/scripts/script_recorder.h"
#include "ground/scripts/script_sender.h"
#include "ground/scripts/upgrade_notices.h"

struct uplink {
    const struct fleet_state *fleet;
    struct store *store;
    const struct publisher *publisher;
    struct journal *journal;
    struct height_watch *heights;
    struct swarm_auction *auction;
    const struct manual_control *manual;
    const struct order_results *results;
    struct result_batches *batches;
    const struct vehicle_report *report;
    const struct backfill_gaps *backfill;
    const struct traffic_relay *traffic;
    struct script_sender *script_sender;
    struct script_recorder *script_recorder;
    struct terrain_sender *terrain_sender;
    struct upgrade_notices *upgrades;
};

/* A message of the original schema is completed in place. */
void uplink_hear(const struct uplink *uplink, struct mesh_message *message);
