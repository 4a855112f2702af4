#include "ground/cli/sim/sitl.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/file.h"
#include "core/base/text.h"

#define PARAMETER_FILE "bandada.parm"

/* The current that SITL's quadcopter draws in flight. */
static const double CURRENT_MA = 28000;

/* The parameters that the aircraft's builder would have set: the frame, the battery monitor and the
 * path planner, which needs a reboot. The failsafe parameters are left at their defaults, so that
 * the vehicle program has to correct them. */
static const char PARAMETERS[] = "FRAME_CLASS 1\n"
                                 "FRAME_TYPE 0\n"
                                 "BATT_MONITOR 4\n"
                                 "OA_TYPE 2\n"
                                 "MOT_THST_HOVER 0.39\n";

/* A camera on a servo output, in a gimbal that steadies itself and is aimed by two more outputs. */
static const char CAMERA_PARAMETERS[] = "CAM1_TYPE 1\n"
                                        "CAM1_HFOV 74\n"
                                        "CAM1_VFOV 53\n"
                                        "MNT1_TYPE 7\n"
                                        "SERVO9_FUNCTION 10\n"
                                        "SERVO10_FUNCTION 7\n"
                                        "SERVO11_FUNCTION 6\n";

static bool write_parameters(const char *folder, double endurance_s, struct error *err)
{
    static const char *const accelerometers[] = { "INS_ACC", "INS_ACC2" };
    struct buffer text = { 0 };
    char *path = text_format("%s/" PARAMETER_FILE, folder);

    buffer_append_format(&text, "%s%sBATT_CAPACITY %.0f\n", PARAMETERS, CAMERA_PARAMETERS,
                         CURRENT_MA * endurance_s / 3600);
    /* ArduCopter treats accelerometers with exactly neutral values as never calibrated. */
    for (size_t i = 0; i < 2; i++) {
        for (const char *axis = "XYZ"; *axis; axis++) {
            buffer_append_format(&text, "%sOFFS_%c 0.001\n%sSCAL_%c 1.001\n", accelerometers[i],
                                 *axis, accelerometers[i], *axis);
        }
    }
    bool ok = file_make_folder(folder, err) && file_replace(path, text.data, err);
    buffer_free(&text);
    free(path);
    return ok;
}

bool sitl_start(struct supervisor *supervisor, const struct sitl_config *config, struct error *err)
{
    char *name = text_format("arducopter-%" PRId64, config->id);

    supervisor_remove(supervisor, name);
    struct child *child = supervisor_add(supervisor, name, config->program);
    child_use_own_folder(child);
    child_argument(child, "--wipe");
    child_option(child, "--model", "quad");
    child_option(child, "--defaults", PARAMETER_FILE);
    child_option(child, "--sysid", "%" PRId64, config->id);
    child_option(child, "--speedup", "%g", config->clock->rate);
    child_option(child, "--start-time", "%" PRId64, clock_now_ms(config->clock) / 1000);
    child_option(child, "--home", "%.7f,%.7f,%.2f,0", config->pad.latitude_deg,
                 config->pad.longitude_deg, config->pad_altitude_m);
    child_option(child, "--serial0", "udpclient:127.0.0.1:%" PRId64, config->port);
    /* SITL's default ports would clash between instances, and would listen on every interface. */
    child_option(child, "--serial1", "none");
    child_option(child, "--serial2", "none");
    child_option(child, "--rc-in-port", "0");

    bool ok = write_parameters(name, config->endurance_s, err) && child_start(child, err);
    free(name);
    return ok;
}
