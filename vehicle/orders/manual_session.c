#include "vehicle/orders/manual_session.h"

enum { ABANDONED_AFTER_MS = 60000 };

void manual_session_init(struct manual_session *session, struct orders *orders,
                         const struct readiness *readiness, const struct ground_contact *ground,
                         struct manual_input *input, struct manual *manual,
                         struct manual_outputs *outputs)
{
    *session = (struct manual_session){ .orders = orders,
                                        .readiness = readiness,
                                        .ground = ground,
                                        .input = input,
                                        .manual = manual,
                                        .outputs = outputs };
}

static bool is_active(const struct manual_session *session)
{
    return session->orders->order.kind == ORDER_MANUAL;
}

static const struct vehicle_observer *observer_of(const struct manual_session *session)
{
    return &session->orders->config->observer;
}

void manual_session_permit(struct manual_session *session, bool is_permitted)
{
    session->is_permitted = is_permitted;
    if (!is_permitted && is_active(session)) {
        orders_end_manual(session->orders, "The ground has ended manual control, because of the "
                                           "battery, the fence or an operator's command.");
    }
}

void manual_session_note_coverage(struct manual_session *session, bool hears_fleet)
{
    session->hears_fleet = hears_fleet;
    if (!hears_fleet && is_active(session)) {
        orders_end_manual(session->orders, "Manual control has ended, because this vehicle cannot "
                                           "hear another that is in the air.");
    }
}

static const char *find_refusal(const struct manual_session *session)
{
    if (!orders_is_available(session->orders)) {
        return "a pilot or a failsafe is flying it";
    }
    if (session->orders->is_suspended) {
        return "another vehicle is coming down nearby";
    }
    if (readiness_hindrance(session->readiness) != HINDRANCE_NONE) {
        return "it is not ready to fly";
    }
    if (!session->ground->was_heard || ground_contact_is_lost(session->ground)) {
        return "it has no link to the ground";
    }
    if (!session->hears_fleet) {
        return "it cannot hear another vehicle that is in the air; wait until that one has landed";
    }
    return session->is_permitted
               ? NULL
               : "it is out of service or recalled, or another vehicle may fly over its pad";
}

/* After a refusal, the controls must be released before they can ask again. */
static bool admit(struct manual_session *session)
{
    const char *refusal = find_refusal(session);

    if (refusal) {
        session->needs_release = true;
        observer_alert(observer_of(session), "The vehicle cannot be driven: %s.", refusal);
    }
    return !refusal;
}

/* This replaces the vehicle's order, even if manual.lua then fails to start. */
static void begin(struct manual_session *session)
{
    session->needs_clean_up = true;
    input_begin_session(session->input);
    manual_begin(session->manual);
    if (orders_start_manual(session->orders)) {
        observer_alert(observer_of(session), "%s has control.", session->input->controller);
    }
}

bool manual_session_hear_move(struct manual_session *session, const struct teleop_move *move)
{
    input_hear_move(session->input, move);
    if (!move) {
        return false;
    }
    if (teleop_is_neutral(move)) {
        session->needs_release = false;
        return false;
    }
    if (is_active(session) || session->needs_release || !admit(session)) {
        return false;
    }
    begin(session);
    return true;
}

void manual_session_hear_controller(struct manual_session *session, const char *name)
{
    input_hear_controller(session->input, name);
    if (name && is_active(session)) {
        observer_alert(observer_of(session),
                       "The vehicle was already under manual control, and %s now has control.",
                       session->input->controller);
    }
}

/* This runs however the session ended: by its script, by the ground or by a failsafe. */
static void clean_up(struct manual_session *session)
{
    struct orders *orders = session->orders;

    outputs_reset(session->outputs);
    manual_end(session->manual);
    session->needs_clean_up = false;
    session->needs_release = !teleop_is_neutral(&session->input->move);
    observer_alert(observer_of(session), orders->control == CONTROL_OURS
                                             ? "Control is back with the fleet."
                                             : "A pilot or a failsafe has taken over.");
    /* The order has become a wait order, whose protocol makes the aircraft hold. */
    if (orders->control == CONTROL_OURS && orders->order.kind == ORDER_WAIT &&
        !protocol_is_running(orders->protocol)) {
        orders_run_protocol(orders);
    }
}

void manual_session_tend(struct manual_session *session)
{
    const struct manual_input *input = session->input;
    bool is_abandoned =
        !input->is_fresh && input->clock->now_ms - input->moved_ms >= ABANDONED_AFTER_MS;

    if (is_active(session) && is_abandoned) {
        orders_end_manual(session->orders,
                          "Manual control has ended after a minute with no input.");
    } else if (is_active(session) && input->has_lost_events) {
        orders_end_manual(session->orders, "manual.lua cannot keep up with the keys.");
    }
    if (is_active(session)) {
        manual_tend(session->manual);
    } else if (session->needs_clean_up) {
        clean_up(session);
    }
}
