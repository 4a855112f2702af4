#include "vehicle/autopilot/prearm.h"

#include <stdio.h>
#include <string.h>

#include "core/base/log.h"

/* The autopilot runs its checks once a second. Unasked, it gives its reasons only every 30 s. */
enum { SETTLED_AFTER_MS = 1500, REQUEST_PERIOD_MS = 5000 };

static void take_reason(struct prearm *prearm, const struct mavlink_statustext *status)
{
    const char *prefix = prearm->dialect->prearm_prefix;
    char text[sizeof status->text + 1] = { 0 };

    memcpy(text, status->text, sizeof status->text);
    if (strncmp(text, prefix, strlen(prefix)) != 0) {
        return;
    }
    const char *reason = text + strlen(prefix);
    bool is_listed = strstr(prearm->reasons, reason);
    size_t length = prearm->has_old_reasons ? 0 : strlen(prearm->reasons);

    if (!is_listed && length == 0) {
        log_info("the autopilot will not arm: %s", reason);
    }
    if (!is_listed || length == 0) {
        snprintf(prearm->reasons + length, sizeof prearm->reasons - length, "%s%s",
                 length ? "; " : "", reason);
    }
    prearm->has_old_reasons = false;
}

void prearm_hear(struct prearm *prearm, const struct mavlink_message *message, int64_t now_ms)
{
    const struct mavlink_sys_status *status = &message->as.sys_status;

    if (message->id == MAVLINK_STATUSTEXT) {
        take_reason(prearm, &message->as.statustext);
    } else if (message->id == MAVLINK_SYS_STATUS) {
        prearm->is_enabled = status->onboard_control_sensors_enabled & MAV_SYS_STATUS_PREARM_CHECK;
        prearm->passes = status->onboard_control_sensors_health & MAV_SYS_STATUS_PREARM_CHECK;
        prearm->is_settled = now_ms - prearm->changed_ms >= SETTLED_AFTER_MS;
        if (prearm->passes) {
            prearm->reasons[0] = '\0';
        }
    }
}

void prearm_note_change(struct prearm *prearm, int64_t now_ms)
{
    prearm->changed_ms = now_ms;
    prearm->is_settled = false;
}

void prearm_tend(struct prearm *prearm, struct autopilot_link *link)
{
    const struct mavlink_command_long run = { .command = MAV_CMD_RUN_PREARM_CHECKS };

    if (prearm->is_enabled && !prearm->passes && link->now_ms >= prearm->next_request_ms) {
        prearm->next_request_ms = link->now_ms + REQUEST_PERIOD_MS;
        prearm->has_old_reasons = true;
        link_send(link, link_address_command(link, run));
    }
}
