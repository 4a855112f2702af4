#include "vehicle/sim/pack_model.h"

#include <math.h>

/* The crew changes a pack that has flown, and later on also a used pack that has not. */
enum { SWAP_AFTER_MS = 30000, SWAP_UNFLOWN_AFTER_S = 120 };

static const double USUAL_SAG_V = 0.15;

/* This share of the sag builds up and fades slowly. The rest follows the load at once. */
static const double SLOW_SHARE = 0.3;
static const double SLOW_S = 15;

/* A pack's resistance rises by this fraction as it empties, mostly near the end. */
static const double EMPTY_EXTRA_SAG = 0.3;

/* No real pack follows the typical curve, so a cell here strays from it by up to this much. */
static const double CURVE_ERROR_V = 0.012;

static void fit(struct pack_model *model, double charge)
{
    *model = (struct pack_model){ model->config, model->endurance_s, charge, .counted = 1 };
}

struct pack pack_model_pack(struct pack_model_config config)
{
    return config.pack.cell_count ? config.pack : (struct pack){ 3, PACK_LIPO };
}

struct pack_model pack_model_new(struct pack_model_config config, double endurance_s)
{
    struct pack_model model = { config, .endurance_s = endurance_s };

    model.config.pack = pack_model_pack(config);
    model.config.sag_v = config.sag_v > 0 ? config.sag_v : USUAL_SAG_V;
    fit(&model, 1 - config.used);
    return model;
}

void pack_model_draw(struct pack_model *model, double fraction)
{
    model->charge = fmax(0, model->charge - fraction / (1 - model->config.wear));
    model->counted = fmax(0, model->counted - fraction * (1 - model->config.missed_current));
}

/* `endurance_s` is for a typical flight, so the drain does not follow the load. */
void pack_model_step(struct pack_model *model, double load, double step_s)
{
    pack_model_draw(model, load > 0 ? step_s / model->endurance_s : 0);
    model->load = load;
    model->slow_load += (load - model->slow_load) * step_s / SLOW_S;
    model->has_flown |= load > 0;
    model->fitted_s += step_s;
}

bool pack_model_attend(struct pack_model *model, int64_t resting_ms)
{
    bool is_due =
        resting_ms >= SWAP_AFTER_MS &&
        (model->has_flown || (model->charge < 1 && model->fitted_s >= SWAP_UNFLOWN_AFTER_S));

    if (is_due) {
        bool is_used = model->has_flown && model->config.used_spares > 0;
        model->config.used_spares -= is_used;
        fit(model, is_used ? 1 - model->config.used : 1);
    }
    return is_due;
}

void pack_model_restart_count(struct pack_model *model)
{
    model->counted = 1;
}

double pack_model_reading_v(const struct pack_model *model)
{
    const struct pack_model_config *config = &model->config;

    if (config->is_voltage_stuck) {
        return pack_resting_v(config->pack, 100);
    }
    double load = (1 - SLOW_SHARE) * model->load + SLOW_SHARE * model->slow_load;
    double used = 1 - model->charge;
    double sag_v = config->sag_v * load * (1 + EMPTY_EXTRA_SAG * used * used * used);
    double stray_v = CURVE_ERROR_V * sin(3 * M_PI * model->charge);
    double true_v = pack_resting_v(config->pack, 100 * model->charge) +
                    config->pack.cell_count * (stray_v - sag_v);

    return true_v * (1 + config->voltage_error);
}
