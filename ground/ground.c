#include "ground/ground.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "ground/airspace/layers.h"
#include "ground/airspace/shared_heights.h"
#include "ground/dispatch/dispatch.h"
#include "ground/dispatch/mission_switch.h"
#include "ground/dispatch/service.h"
#include "ground/dispatch/zone_watch.h"
#include "ground/fleet/contact.h"
#include "ground/operator/mission_requests.h"
#include "ground/operator/operator_commands.h"
#include "ground/radio/downlink.h"
#include "ground/radio/status_repeater.h"
#include "ground/radio/track_check.h"
#include "ground/radio/uplink.h"
#include "ground/record/audit_writer.h"
#include "ground/requests/request_reader.h"

/* The modules, by folder, from the lowest layer to the highest. Each module's struct begins with
 * pointers to the lower modules that it uses, which the connect functions fill in. The rest of the
 * struct is the module's own state, and starts zeroed. */
struct ground {
    struct ground_config config;
    struct mesh_node node;
    int64_t decided_ms;

    struct fleet_state fleet;
    struct receipts receipts;

    struct live_missions live_missions;
    struct store store;
    struct command_log command_log;
    struct publisher publisher;
    struct delivery delivery;
    struct journal journal;

    struct script_library scripts;
    struct script_sender script_sender;
    struct script_recorder script_recorder;
    struct upgrade_notices upgrades;

    struct site_zones zones;
    const struct separation *separation;
    struct airspace airspace;

    struct height_watch heights;
    struct radio_watch radio_watch;
    struct availability availability;
    struct open_mission no_mission;
    struct battery battery; /* For what does not depend on a mission. */
    struct reachability reachability;

    struct scheduler scheduler;
    struct expiry expiry;

    struct active_missions missions;
    struct sharing sharing;
    struct swarm_auction auction;

    struct mission_switch mission_switch;
    struct terrain_watch terrain_watch;
    struct zone_watch zone_watch;
    struct manual_control manual;
    struct order_results results;
    struct result_batches batches;
    struct safety safety;
    struct dispatch dispatch;

    struct vehicle_report report;
    struct mission_requests requests;
    struct mission_commands mission_commands;
    struct command_answers answers;
    struct operator_commands commands;

    struct backfill_gaps backfill;
    struct track_check track_check;
    struct traffic_relay traffic;
    struct terrain_sender terrain_sender;
    struct downlink downlink;
    struct status_repeater repeater;
    struct uplink uplink;
};

static void connect_record(struct ground *ground)
{
    ground->store =
        (struct store){ .fleet = &ground->fleet, .live_missions = &ground->live_missions };
    ground->command_log = (struct command_log){ .fleet = &ground->fleet, .store = &ground->store };
    ground->publisher = (struct publisher){
        .config = &ground->config,
        .store = &ground->store,
        .live_missions = &ground->live_missions,
    };
    ground->delivery = (struct delivery){ .fleet = &ground->fleet,
                                          .store = &ground->store,
                                          .publisher = &ground->publisher };
    ground->journal = (struct journal){ .fleet = &ground->fleet, .store = &ground->store };
}

static void connect_scripts(struct ground *ground)
{
    ground->scripts = (struct script_library){ .fleet = &ground->fleet, .store = &ground->store };
    ground->script_sender = (struct script_sender){ .fleet = &ground->fleet,
                                                    .journal = &ground->journal,
                                                    .library = &ground->scripts };
    ground->script_recorder = (struct script_recorder){ .fleet = &ground->fleet,
                                                        .store = &ground->store,
                                                        .library = &ground->scripts };
    ground->upgrades =
        (struct upgrade_notices){ .fleet = &ground->fleet, .journal = &ground->journal };
}

static void connect_airspace(struct ground *ground)
{
    ground->zones = (struct site_zones){ .fleet = &ground->fleet, .elevation_m = NAN };
    ground->airspace = (struct airspace){
        .fleet = &ground->fleet,
        .zones = &ground->zones,
        .separation = ground->separation,
    };
}

static void connect_checks(struct ground *ground)
{
    ground->heights = (struct height_watch){ .fleet = &ground->fleet, .zones = &ground->zones };
    ground->radio_watch = (struct radio_watch){ .fleet = &ground->fleet };
    ground->availability = (struct availability){
        .radios = &ground->radio_watch,
        .fleet = &ground->fleet,
        .zones = &ground->zones,
        .separation = ground->separation,
        .airspace = &ground->airspace,
    };
    ground->battery = (struct battery){
        .fleet = &ground->fleet,
        .zones = &ground->zones,
        .separation = ground->separation,
        .mission = &ground->no_mission,
    };
    ground->reachability = (struct reachability){
        .fleet = &ground->fleet,
        .zones = &ground->zones,
        .battery = &ground->battery,
    };
}

static void connect_missions(struct ground *ground)
{
    ground->expiry = (struct expiry){ .fleet = &ground->fleet, .store = &ground->store };
}

static void connect_assign(struct ground *ground)
{
    ground->missions = (struct active_missions){
        .fleet = &ground->fleet,
        .store = &ground->store,
        .live_missions = &ground->live_missions,
        .journal = &ground->journal,
        .zones = &ground->zones,
        .separation = ground->separation,
        .availability = &ground->availability,
        .scheduler = &ground->scheduler,
    };
    active_missions_init(&ground->missions);
    ground->sharing = (struct sharing){
        .fleet = &ground->fleet,
        .journal = &ground->journal,
        .scheduler = &ground->scheduler,
        .missions = &ground->missions,
    };
    ground->auction = (struct swarm_auction){
        .fleet = &ground->fleet,
        .journal = &ground->journal,
        .missions = &ground->missions,
        .sharing = &ground->sharing,
    };
}

static void connect_dispatch(struct ground *ground)
{
    ground->mission_switch = (struct mission_switch){
        .live_missions = &ground->live_missions,
        .expiry = &ground->expiry,
        .fleet = &ground->fleet,
        .store = &ground->store,
        .scheduler = &ground->scheduler,
        .missions = &ground->missions,
        .sharing = &ground->sharing,
    };
    ground->terrain_watch = (struct terrain_watch){
        .fleet = &ground->fleet,
        .store = &ground->store,
        .journal = &ground->journal,
        .scheduler = &ground->scheduler,
        .missions = &ground->missions,
        .auction = &ground->auction,
        .survey = { &ground->fleet, &ground->availability, .missions = &ground->missions },
    };
    ground->zone_watch = (struct zone_watch){
        .terrain = &ground->terrain_watch,
        .fleet = &ground->fleet,
        .store = &ground->store,
        .journal = &ground->journal,
        .zones = &ground->zones,
        .airspace = &ground->airspace,
        .missions = &ground->missions,
    };
    ground->manual = (struct manual_control){
        .fleet = &ground->fleet,
        .store = &ground->store,
        .receipts = &ground->receipts,
        .delivery = &ground->delivery,
        .journal = &ground->journal,
        .airspace = &ground->airspace,
        .availability = &ground->availability,
        .missions = &ground->missions,
    };
    ground->batches.results = &ground->results;
    ground->results = (struct order_results){
        .fleet = &ground->fleet,
        .store = &ground->store,
        .receipts = &ground->receipts,
        .delivery = &ground->delivery,
        .journal = &ground->journal,
        .missions = &ground->missions,
        .auction = &ground->auction,
        .library = &ground->scripts,
    };
    ground->safety = (struct safety){
        .fleet = &ground->fleet,
        .journal = &ground->journal,
        .battery = &ground->battery,
        .missions = &ground->missions,
    };
    ground->dispatch = (struct dispatch){
        .scripts = &ground->script_sender,
        .fleet = &ground->fleet,
        .store = &ground->store,
        .journal = &ground->journal,
        .zones = &ground->zones,
        .separation = ground->separation,
        .airspace = &ground->airspace,
        .availability = &ground->availability,
        .battery = &ground->battery,
        .scheduler = &ground->scheduler,
        .missions = &ground->missions,
        .sharing = &ground->sharing,
        .auction = &ground->auction,
        .safety = &ground->safety,
    };
}

static void connect_operator(struct ground *ground)
{
    ground->report = (struct vehicle_report){
        .scripts = &ground->scripts,
        .fleet = &ground->fleet,
        .store = &ground->store,
        .publisher = &ground->publisher,
        .zones = &ground->zones,
        .separation = ground->separation,
        .availability = &ground->availability,
        .missions = &ground->missions,
        .auction = &ground->auction,
    };
    ground->requests = (struct mission_requests){
        .store = &ground->store,
        .live_missions = &ground->live_missions,
        .publisher = &ground->publisher,
        .reachability = &ground->reachability,
        .scheduler = &ground->scheduler,
        .missions = &ground->missions,
        .zone_watch = &ground->zone_watch,
    };
    ground->mission_commands = (struct mission_commands){
        .fleet = &ground->fleet,
        .store = &ground->store,
        .live_missions = &ground->live_missions,
        .journal = &ground->journal,
        .scheduler = &ground->scheduler,
        .missions = &ground->missions,
    };
    ground->answers = (struct command_answers){
        .fleet = &ground->fleet,
        .live_missions = &ground->live_missions,
        .log = &ground->command_log,
    };
    ground->commands = (struct operator_commands){
        .fleet = &ground->fleet,
        .store = &ground->store,
        .live_missions = &ground->live_missions,
        .log = &ground->command_log,
        .journal = &ground->journal,
        .report = &ground->report,
        .missions = &ground->mission_commands,
        .answers = &ground->answers,
    };
}

static void connect_radio(struct ground *ground)
{
    ground->backfill = (struct backfill_gaps){
        .fleet = &ground->fleet,
        .store = &ground->store,
        .publisher = &ground->publisher,
    };
    ground->track_check = (struct track_check){ .fleet = &ground->fleet,
                                                .store = &ground->store,
                                                .backfill = &ground->backfill };
    ground->traffic =
        (struct traffic_relay){ .fleet = &ground->fleet, .journal = &ground->journal };
    ground->terrain_sender.copy = &ground->fleet.terrain.copy;
    ground->downlink = (struct downlink){
        .terrain_sender = &ground->terrain_sender,
        .batches = &ground->batches,
        .script_sender = &ground->script_sender,
        .script_recorder = &ground->script_recorder,
        .heights = &ground->heights,
        .node = &ground->node,
        .receipts = &ground->receipts,
        .fleet = &ground->fleet,
        .zones = &ground->zones,
        .airspace = &ground->airspace,
        .availability = &ground->availability,
        .battery = &ground->battery,
        .missions = &ground->missions,
        .auction = &ground->auction,
        .backfill = &ground->backfill,
        .traffic = &ground->traffic,
    };
    ground->repeater.fleet = &ground->fleet;
    ground->repeater.watch = &ground->radio_watch;
    ground->uplink = (struct uplink){
        .terrain_sender = &ground->terrain_sender,
        .script_sender = &ground->script_sender,
        .script_recorder = &ground->script_recorder,
        .upgrades = &ground->upgrades,
        .heights = &ground->heights,
        .fleet = &ground->fleet,
        .store = &ground->store,
        .publisher = &ground->publisher,
        .journal = &ground->journal,
        .auction = &ground->auction,
        .manual = &ground->manual,
        .results = &ground->results,
        .batches = &ground->batches,
        .report = &ground->report,
        .backfill = &ground->backfill,
        .traffic = &ground->traffic,
    };
}

static bool load(struct ground *ground, struct error *err)
{
    const struct ground_config *config = &ground->config;

    if ((config->policy &&
         !request_reader_check_policy(config, ground->separation, config->policy, err)) ||
        !store_open(&ground->store, err) || !terrain_watch_open(&ground->terrain_watch, err) ||
        !operator_commands_replay(&ground->commands, err)) {
        return false;
    }
    zone_watch_reload(&ground->zone_watch);
    mission_switch_open(&ground->mission_switch);
    delivery_open(&ground->delivery);
    ground_review_scripts(ground);
    return store_run_tasks_now(&ground->store, err);
}

struct ground *ground_open(const struct ground_config *config, int64_t now_ms, struct error *err)
{
    struct ground *ground = memory_new(1, sizeof *ground);

    ground->config = *config;
    ground->decided_ms = now_ms;
    ground->separation =
        config->limits.shares_heights ? &SHARED_HEIGHTS_ON_THE_GROUND : &LAYERS_ON_THE_GROUND;
    mesh_join(&ground->node, &config->mesh, MESH_GROUND_ID, now_ms);
    fleet_state_init(&ground->fleet, &ground->config, now_ms);
    connect_record(ground);
    connect_scripts(ground);
    connect_airspace(ground);
    connect_checks(ground);
    connect_missions(ground);
    connect_assign(ground);
    connect_dispatch(ground);
    connect_operator(ground);
    connect_radio(ground);

    if (!load(ground, err)) {
        ground_close(ground);
        return NULL;
    }
    FOR_EACH_ACTIVE_MISSION (active, &ground->missions) {
        if (active->progress.mission.is_started) {
            journal_mission(&ground->journal, active->progress.mission.id, "restarted",
                            "The ground has been restarted, and carries on.");
        }
    }
    return ground;
}

bool ground_flush(struct ground *ground, int64_t now_ms)
{
    fleet_state_set_time(&ground->fleet, now_ms);
    operator_commands_close(&ground->commands);

    bool is_logging = command_log_step(&ground->command_log);
    return store_flush(&ground->store) && !is_logging;
}

void ground_close(struct ground *ground)
{
    if (ground) {
        operator_commands_close(&ground->commands);
        mission_requests_release(&ground->requests);
        store_release(&ground->store);
        script_recorder_release(&ground->script_recorder);
        script_library_release(&ground->scripts);
        swarm_auction_close(&ground->auction);
        active_missions_release(&ground->missions);
        terrain_watch_release(&ground->terrain_watch);
        site_zones_release(&ground->zones);
        delivery_release(&ground->delivery);
        command_log_release(&ground->command_log);
        live_missions_release(&ground->live_missions);
        fleet_state_release(&ground->fleet);
        mesh_leave(&ground->node);
        free(ground);
    }
}

void ground_set_time(struct ground *ground, int64_t now_ms)
{
    fleet_state_set_time(&ground->fleet, now_ms);
}

void ground_hear(struct ground *ground, int64_t now_ms, size_t radio, const uint8_t *datagram,
                 size_t length)
{
    struct mesh_message message;

    fleet_state_set_time(&ground->fleet, now_ms);
    if (!mesh_receive(&ground->node, now_ms, datagram, length, &message)) {
        return;
    }
    if (message.kind == MESH_STATUS && fleet_state_find(&ground->fleet, message.sender_id)) {
        radio_watch_hear(&ground->radio_watch, radio, &message);
        status_repeater_hear(&ground->repeater, radio, &message, datagram, length);
        status_repeater_send(&ground->repeater);
    }
    uplink_hear(&ground->uplink, &message);
}

static void decide_for_vehicle(struct ground *ground, struct fleet_vehicle *vehicle)
{
    manual_control_check(&ground->manual, vehicle);
    zone_watch_check(&ground->zone_watch, vehicle);
    safety_check_override(&ground->safety, vehicle);
    if (safety_detect_lost_contact(&ground->safety, vehicle)) {
        vehicle_report_publish(&ground->report, vehicle);
    }
    safety_check_flight(&ground->safety, vehicle);
    airspace_review_pad_centre(&ground->airspace, vehicle);
    airspace_narrow(&ground->airspace, vehicle);
    dispatch_vehicle(&ground->dispatch, vehicle);
    service_auto_release(&ground->config, vehicle);
}

void ground_decide(struct ground *ground, int64_t now_ms)
{
    fleet_state_set_time(&ground->fleet, now_ms);
    contact_discount_stall(&ground->fleet, ground->decided_ms);
    ground->decided_ms = now_ms;
    zone_watch_reload_when_due(&ground->zone_watch);
    mission_switch_step(&ground->mission_switch);
    terrain_watch_step(&ground->terrain_watch);
    swarm_auction_review(&ground->auction);
    FOR_EACH_VEHICLE (vehicle, &ground->fleet) {
        decide_for_vehicle(ground, vehicle);
    }
    operator_commands_answer(&ground->commands);
    publisher_step(&ground->publisher);
    delivery_step(&ground->delivery);
    track_check_step(&ground->track_check);
    command_log_step(&ground->command_log);
    store_step(&ground->store);
}

void ground_transmit(struct ground *ground, int64_t now_ms)
{
    fleet_state_set_time(&ground->fleet, now_ms);
    if (mesh_begin_turn(&ground->node, now_ms)) {
        size_t room = ground->node.bytes_left;
        downlink_fill_slot(&ground->downlink);
        status_repeater_count_sent(&ground->repeater, room - ground->node.bytes_left);
    }
    status_repeater_send(&ground->repeater);
}

int64_t ground_wake_ms(const struct ground *ground, int64_t now_ms)
{
    int64_t turn_ms = tdma_next_turn_ms(&ground->node.turns, now_ms);
    bool is_surveying =
        terrain_watch_is_surveying(&ground->terrain_watch) ||
        (active_missions_is_surveying(&ground->missions) && store_is_idle(&ground->store));
    int64_t work_ms = is_surveying ? now_ms : operator_commands_wake_ms(&ground->commands);

    work_ms = work_ms > now_ms ? work_ms : now_ms + 1;
    return work_ms < turn_ms ? work_ms : turn_ms;
}

bool ground_wants_plan(struct ground *ground, int64_t now_ms, struct plan_request *request)
{
    fleet_state_set_time(&ground->fleet, now_ms);
    return active_missions_make_request(&ground->missions, request);
}

void ground_take_plan(struct ground *ground, int64_t now_ms, int64_t mission_id,
                      const struct plan *plan)
{
    fleet_state_set_time(&ground->fleet, now_ms);
    active_missions_take_plan(&ground->missions, mission_id, plan);
}

void ground_request(struct ground *ground, int64_t now_ms, json_t *body,
                    struct ground_caller caller)
{
    fleet_state_set_time(&ground->fleet, now_ms);
    /* A script that was saved just before the request must be the one that flies it. */
    script_library_review(&ground->scripts);
    mission_requests_submit(&ground->requests, body, caller);
}

void ground_command(struct ground *ground, int64_t now_ms, json_t *body,
                    const struct audit_entry *audit, struct ground_caller caller)
{
    fleet_state_set_time(&ground->fleet, now_ms);
    operator_commands_run(&ground->commands, body, audit, caller);
    /* The next transmission must not carry an order that the command has cancelled. */
    ground_decide(ground, now_ms);
}

void ground_audit(struct ground *ground, const struct audit_entry *entry)
{
    audit_writer_add(&ground->store, entry);
}

json_t *ground_fleet(struct ground *ground)
{
    return vehicle_report_describe_fleet(&ground->report);
}

struct mesh_counts ground_radio_counts(const struct ground *ground)
{
    return ground->node.counts;
}

struct ground_radio_state ground_radio_state(const struct ground *ground, size_t radio)
{
    return (struct ground_radio_state){ radio_watch_vehicle_id(&ground->radio_watch, radio),
                                        radio_watch_is_late(&ground->radio_watch, radio) };
}

void ground_review_scripts(struct ground *ground)
{
    script_library_review(&ground->scripts);
}

void ground_all_delivered(struct ground *ground)
{
    delivery_note_acknowledged(&ground->delivery);
}

const char *ground_problem(const struct ground *ground)
{
    return store_problem(&ground->store);
}

bool ground_check_duty_changes(const struct ground *ground, struct error *err)
{
    FOR_EACH_VEHICLE (vehicle, &ground->fleet) {
        const struct fleet_vehicle_work *work = &vehicle->work;
        if (work->has_unlisted_change) {
            return FAIL(err, ERROR_INTERNAL, "unlisted_duty_change",
                        "vehicle %" PRIu32 " went from the duty '%s' to '%s', which the duty table "
                        "does not list",
                        vehicle->id, duty_row(work->unlisted_from)->stored_name,
                        duty_row(work->unlisted_to)->stored_name);
        }
    }
    return true;
}
