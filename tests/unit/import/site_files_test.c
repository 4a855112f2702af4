/* What the readers make of heights, units, obstacles and paths. The formats that need bandada-gdal
 * are in tests/e2e/site_files.test.js. */
#include "core/base/text.h"
#include "core/site/files/files.h"
#include "tests/support/unit.h"

#define KML(body) "<kml><Document>\n" body "</Document></kml>"
#define PIN(extra) "<Placemark><Point><coordinates>2,1</coordinates></Point>" extra "</Placemark>"
#define PATH(coordinates)                                                                          \
    "<Placemark><LineString><coordinates>" coordinates "</coordinates></LineString></Placemark>"
#define DJI(mode, body)                                                                            \
    KML("<Folder><wpml:waylineCoordinateSysParam><wpml:heightMode>" mode "</wpml:heightMode>"      \
        "</wpml:waylineCoordinateSysParam><wpml:globalHeight>70</wpml:globalHeight>" body          \
        "</Folder>")
#define WAYLINE(mode)                                                                              \
    KML("<Folder><wpml:executeHeightMode>" mode "</wpml:executeHeightMode>" PIN(                   \
        "<wpml:executeHeight>40</wpml:executeHeight>") "</Folder>")

static const struct geo_point ORIGIN = { 37.095, -2.36 };

/* JSON is written here with single quotes for double. */
static bool read_as(const char *text, enum site_kind kind, struct site *site, struct error *err)
{
    char *copy = text_format("%s", text);

    for (char *quote; strchr("{[", *copy) && (quote = strchr(copy, '\''));) {
        *quote = '"';
    }
    bool ok = site_read(copy, strlen(copy), (struct site_options){ .areas_as = kind }, site, err);
    free(copy);
    return ok;
}

static struct site site_of(const char *text, enum site_kind kind)
{
    struct site site = { 0 };
    struct error err;

    assert_succeeds(read_as(text, kind, &site, &err), err);
    return site;
}

static void assert_refused(const char *text, enum site_kind kind, const char *reason)
{
    struct site site = { 0 };
    struct error err;

    assert_false(read_as(text, kind, &site, &err));
    assert_contains(err.message, reason);
    site_free(&site);
}

TEST(a_height_keeps_its_unit_and_what_it_is_measured_from)
{
    static const struct {
        const char *text;
        double height_m;
        double above_ground_m;
        const char *note;
    } cases[] = {
        { "lat,lon,height(feet)\n1,2,100", .height_m = 30.48 },
        { "lat,lon,Height Feet\n1,2,100", .height_m = 30.48 },
        { "lat,lon,altura_pies\n1,2,100", .height_m = 30.48 },
        { "lat,lon,height [cm]\n1,2,250", .height_m = 2.5 },
        { "lat,lon,height\n1,2,100 ft", .height_m = 30.48 },
        { "lat,lon,height (ft)\n1,2,30 m", .height_m = 30 },
        { "lat;lon;height\n1,5;2,5;1,125", .height_m = 1.125 },
        { "lat,lon,heightAboveGround\n1,2,25", .above_ground_m = 25 },
        { "lat,lon,AGL\n1,2,25", .above_ground_m = 25 },
        { "lat,lon,height (AGL)\n1,2,25", .above_ground_m = 25 },
        { "lat,lon,alt_agl_ft\n1,2,100", .above_ground_m = 30.48 },
        { "lat,lon,Altitude (ft AGL)\n1,2,100", .above_ground_m = 30.48 },
        { "lat,lon,altitude(feet),curvesize(feet),altitudemode\n1,2,100,0,0", .height_m = 30.48 },
        { "lat,lon,altitude(m),curvesize(m),altitudemode\n1,2,35,0,1", .above_ground_m = 35 },
        { "{'type':'Feature','properties':{'heightAboveGround':25},"
          "'geometry':{'type':'Point','coordinates':[2,1]}}",
          .above_ground_m = 25 },
        { KML("<Placemark><Point><coordinates>2,1,30</coordinates>"
              "<altitudeMode>relativeToGround</altitudeMode></Point></Placemark>"),
          .above_ground_m = 30 },
        { KML("<Placemark><ExtendedData><Data name='height'><value>31</value></Data></ExtendedData>"
              "<Point><coordinates>2,1,30</coordinates>"
              "<altitudeMode>relativeToGround</altitudeMode></Point></Placemark>"),
          .height_m = 31 },
        { KML("<Placemark><Point><altitudeMode>absolute</altitudeMode>"
              "<coordinates>2,1,530</coordinates></Point></Placemark>"),
          .note = "above sea level" },
        { "QGC WPL 110\n1 0 10 16 0 0 0 0 1 2 45 1\n", .above_ground_m = 45 },
        { "{'mission':{'items':[{'command':16,'frame':11,'params':[0,0,0,0,1,2,45]}]}}",
          .above_ground_m = 45 },
        { DJI("relativeToStartPoint", PIN("<wpml:height>40</wpml:height>")), .height_m = 40 },
        { DJI("relativeToStartPoint",
              PIN("<wpml:height>40</wpml:height><wpml:useGlobalHeight>1</wpml:useGlobalHeight>")),
          .height_m = 70 },
        { DJI("aboveGroundLevel", PIN("<wpml:height>40</wpml:height>")), .above_ground_m = 40 },
        { DJI("EGM96", PIN("<wpml:height>540</wpml:height>")), .note = "'EGM96'" },
        { WAYLINE("realTimeFollowSurface"), .above_ground_m = 40 },
        { WAYLINE("WGS84"), .note = "'WGS84'" },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct site site = site_of(cases[i].text, KIND_UNSPECIFIED);
        if (site.point_count != 1 || site.points->height_m != cases[i].height_m ||
            site.points->height_above_ground_m != cases[i].above_ground_m) {
            fail_msg("%s is misread", cases[i].text);
        }
        if (cases[i].note) {
            assert_contains(site.notes.count ? site.notes.items->text : "", cases[i].note);
        }
        site_free(&site);
    }
    assert_refused("lat,lon,height,agl\n1.5,2,30,30", KIND_UNSPECIFIED, "not both");
    assert_refused("lat,lon,height\n1.5,2.5,\"1,200\"", KIND_UNSPECIFIED, "thousands or decimals");
}

TEST(coordinates_are_found_under_the_names_that_gis_programs_give_them)
{
    static const char *const files[] = {
        "OBJECTID,POINT_X,POINT_Y,asset_name\n9,-2.36,37.095,A",
        "fid,name,xcoord,ycoord\n9,A,-2.36,37.095",
        "name,X_m,Y_m,X_COORD,Y_COORD\nA,556878,4105602,-2.36,37.095",
        "name,Easting,Northing,LAT_DD,LON_DD\nA,556878,4105602,37.095,-2.36",
        "nombre;latitud_wgs84;longitud_wgs84;longitud_m\nA;37,095;-2,36;12",
        "id,decimalLatitude,decimalLongitude\nA,37.095,-2.36",
        "id,name,lat,lon\nINV-01,A,37.095,-2.36",
        "[\n{'Name':'A','latitude':'37,095','lng':-2.36,'tags':[]}]",
        ("[{'type':'Feature','properties':{'name':'A'},"
         "'geometry':{'type':'Point','coordinates':[-2.36,37.095]}}]"),
    };

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct site site = site_of(files[i], KIND_UNSPECIFIED);
        assert_true(site.point_count == 1 && geo_is_same(site.points->place, ORIGIN));
        assert_string_equal(site.points->name, "A");
        assert_int_equal(site.points->id, 0);
        site_free(&site);
    }
    assert_refused("[\n[37.095,-2.36]]", KIND_UNSPECIFIED, "line 2: each item of a JSON list");
    assert_refused("[{'lat':1,'lon':2},\n{'lat':91,'lon':2}]", KIND_UNSPECIFIED, "line 2: the lat");
}

TEST(obstacles_become_circles_and_never_a_polygon_between_them)
{
    static const char *const files[] = {
        "name,lat,lon,radius\nA,1,1,30.48\nB,1,1.1,5\nC,1.1,1,5\n",
        "name,lat,lon,radius_ft,height\nA,1.0,1,100,60\nB,1,1.1,5,\nC,1.1,1,5,\n",
        "name;lat;lon;Diámetro (m)\nA;1;1;60,96\nB;1;1,1;5\nC;1,1;1;5\n",
        KML(PIN("<ExtendedData><Data name='radius'><value>100 ft</value></Data></ExtendedData>")
                PIN("<SimpleData name='RADIUS'>5</SimpleData>")
                    PIN("<SimpleData name='radio'>5</SimpleData>")),
    };

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct site site = site_of(files[i], KIND_KEEP_OUT);
        assert_true(site.point_count == 0 && site.area_count == 3);
        assert_true(site.areas[2].kind == KIND_KEEP_OUT && site.areas->top_m == 0);
        assert_near(site.areas->radius_m, 30.48, 0);
        site_free(&site);

        site = site_of(files[i], KIND_UNSPECIFIED);
        assert_contains(site.notes.items[site.notes.count - 1].text, "import the file as keep-out");
        site_free(&site);
    }
    assert_refused("name,lat,lon\nMast 1,1,1\nMast 2,1,1.1\nMast 3,1.1,1\n", KIND_KEEP_OUT,
                   "'Mast 1' and the others have no radius");
    assert_refused("lat,lon,radius\n1,1,5\n1,1.1,\n", KIND_KEEP_OUT, "line 3: this point has no");
    assert_refused(KML(PIN("<SimpleData name='radius'>1,500</SimpleData>")), KIND_KEEP_OUT,
                   "line 2: the radius is not");
    assert_refused("lat,lon,radius\n1,1,wide\n", KIND_KEEP_OUT, "line 2: the radius is not");
    assert_refused("lat,lon,radius\n1.5,1.5,\"1,500\"\n", KIND_KEEP_OUT, "thousands or decimals");
}

TEST(a_list_of_corners_can_still_be_a_keep_out_area)
{
    static const char *const files[] = {
        "lat,lon\n1,1\n1,1.1\n1.1,1\n",
        "name,lat,lon\nCorner 1,1,1\nCorner 2,1,1.1\nCorner 3,1.1,1\n",
        "name,lat,lon\nGate,1,1\nOak,1,1.1\nWell,1.1,1\nGate,1,1\n",
        "#saved by APM Planner 1.3\r\n1 1\r\n1 1,1\r\n\r\n1,1 1\r\n1 1\r\n",
    };

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct site site = site_of(files[i], KIND_KEEP_OUT);
        assert_true(site.area_count == 1 && site.areas->kind == KIND_KEEP_OUT);
        assert_int_equal(site.corner_count, 3);
        site_free(&site);
    }
    assert_refused("#saved by Mission Planner\nRALLY\t1\t1\t100\n", KIND_FENCE, "line 2: 'RALLY'");
}

#define SQUARE "1,1 1.01,1 1.01,1.01 1,1.01"

TEST(a_path_is_the_fence_only_if_nothing_else_can_be)
{
    static const char *const files[] = {
        KML(PATH(SQUARE)),
        KML(PATH("3,3 3,3.1 3.1,3") PATH(SQUARE " 1,1")),
        KML("<Placemark><gx:Track><gx:coord>1 1 5</gx:coord><gx:coord>1.01 1 5</gx:coord>"
            "<gx:coord>1.01 1.01 5</gx:coord><gx:coord>1 1.01 5</gx:coord></gx:Track></Placemark>"),
        "{'type':'LineString','coordinates':[[1,1],[1.01,1],[1.01,1.01],[1,1.01]]}",
        "{'type':'MultiLineString','coordinates':[[[3,3],[3,3.1],[3.1,3]],"
        "[[1,1],[1.01,1],[1.01,1.01],[1,1.01],[1,1]]]}",
    };

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct site site = site_of(files[i], KIND_FENCE);
        assert_true(site.area_count == 1 && site.areas->kind == KIND_FENCE);
        assert_int_equal(site.corner_count, 4);
        assert_near(site.areas->shape.corners->latitude_deg, 1, 0);
        site_free(&site);
    }
    assert_refused(KML(PATH(SQUARE)), KIND_UNSPECIFIED, "a line that does not close");
    assert_refused(KML(PATH(SQUARE)), KIND_KEEP_OUT, "a line that does not close");
    assert_refused(KML(PATH(SQUARE) PATH(SQUARE)), KIND_FENCE, "2 paths");
    assert_refused(KML(PATH("1,1 1.01,1.01 1.01,1 1,1.01")), KIND_FENCE, "line 2: the path does");
    assert_refused(KML(PATH("1,1 1,1.01 1,1.02")), KIND_FENCE, "line 2: the path does");
}

/* A fix each second, with an error that wanders by a few metres. The walker stands for a minute at
 * the start and again on the way, and walks `laps` times round a circle of 100 m. */
static char *walk(double laps, unsigned seed)
{
    struct buffer text = { 0 };
    struct geo_offset error = { 0, 0 };
    double angle = 0;

    buffer_append_text(&text, "<gpx><trk><name>Walk</name><trkseg>");
    for (int second = 0; angle < laps * 2 * M_PI; second++) {
        angle += second < 60 || (second > 200 && second < 260) ? 0 : 0.012;
        error.north_m = 0.9 * error.north_m + 2.0 * rand_r(&seed) / RAND_MAX - 1;
        error.east_m = 0.9 * error.east_m + 2.0 * rand_r(&seed) / RAND_MAX - 1;
        struct geo_point place =
            geo_moved(ORIGIN, (struct geo_offset){ 100 * cos(angle) + error.north_m,
                                                   100 * sin(angle) + error.east_m });
        buffer_append_format(&text, "<trkpt lat='%.7f' lon='%.7f'/>%s", place.latitude_deg,
                             place.longitude_deg, second == 300 ? "</trkseg><trkseg>" : "");
    }
    buffer_append_text(&text, "</trkseg></trk></gpx>");
    return text.data;
}

TEST(a_walked_track_becomes_a_boundary_that_does_not_cross_itself)
{
    static const double laps[] = { 0.95, 1, 1.1, 2 };

    for (unsigned seed = 0; seed < 40; seed++) {
        char *text = walk(laps[seed % 4], seed);
        struct site site = site_of(text, seed % 8 < 4 ? KIND_FENCE : KIND_KEEP_OUT);
        struct ring ring = shape_ring_at(&site.areas->shape, site.areas->shape.corners);
        struct geo_offset *spots = calloc(ring.count, sizeof *spots);

        for (size_t i = 0; i < ring.count; i++) {
            spots[i] = geo_between(ORIGIN, ring.corners[i]);
        }
        assert_string_equal(site.areas->name, "Walk");
        assert_near(fabs(plane_ring_area_m2(spots, ring.count)) / (M_PI * 100 * 100), 1, 0.03);
        assert_false(plane_ring_touches_itself(spots, ring.count));
        free(spots);
        free(text);
        site_free(&site);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_height_keeps_its_unit_and_what_it_is_measured_from),
        cmocka_unit_test(coordinates_are_found_under_the_names_that_gis_programs_give_them),
        cmocka_unit_test(obstacles_become_circles_and_never_a_polygon_between_them),
        cmocka_unit_test(a_list_of_corners_can_still_be_a_keep_out_area),
        cmocka_unit_test(a_path_is_the_fence_only_if_nothing_else_can_be),
        cmocka_unit_test(a_walked_track_becomes_a_boundary_that_does_not_cross_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
