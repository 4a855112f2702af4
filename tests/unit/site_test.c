/* Site files as people save them. */
#include <stdlib.h>

#include "core/base/text.h"
#include "core/site/files/files.h"
#include "core/site/files/human_numbers.h"
#include "tests/support/unit.h"

#define KML(body)                                                                                  \
    "<kml xmlns='http://www.opengis.net/kml/2.2'><Document>\n" body "</Document></kml>"
#define PIN(name, coordinates)                                                                     \
    "<Placemark><name>" name "</name><Point><coordinates>" coordinates                             \
    "</coordinates></Point></Placemark>"

/* JSON is written here with single quotes for double. */
static bool read_text(const char *text, struct site *site, struct error *err)
{
    char *copy = text_format("%s", text);

    for (char *quote; *copy == '{' && (quote = strchr(copy, '\''));) {
        *quote = '"';
    }
    bool ok = site_read(copy, strlen(copy), (struct site_options){ 0 }, site, err);
    free(copy);
    return ok;
}

static struct site site_of(const char *text)
{
    struct site site = { 0 };
    struct error err;

    assert_succeeds(read_text(text, &site, &err), err);
    return site;
}

static void assert_reads_as_clean(const char *text, size_t skip_count)
{
    struct site site = site_of(text);

    assert_int_equal(site.point_count, 2);
    assert_int_equal(site.skips.count, skip_count);
    assert_string_equal(site.points[1].name, "Torre, ñ");
    assert_near(site.points[1].place.latitude_deg, 37.25, 0);
    assert_near(site.points[1].place.longitude_deg, -2.5, 0);
    site_free(&site);
}

static void assert_refused(const char *text, const char *reason)
{
    struct site site = { 0 };
    struct error err;

    assert_false(read_text(text, &site, &err));
    assert_contains(err.message, reason);
    site_free(&site);
}

TEST(a_table_as_people_save_it_reads_as_a_clean_one)
{
    assert_reads_as_clean("id,name,latitude,longitude\n1,A,1,2\n7,\"Torre, ñ\",37.25,-2.5\n", 0);
    assert_reads_as_clean("\xEF\xBB\xBFID;Nombre;Latitud;Longitud\r\n1;A;1;2\r\n;;;\r\n"
                          "7;Torre, ñ;37,25;-2,5\r\n",
                          0);
    assert_reads_as_clean("Lon (deg)\tLat (deg)\tnote\tName\tPoint ID\r2\t1\t\tA\t1\r\r"
                          " −2.5 \t+37.25\t5\" pipe\tTorre, ñ\t7.0",
                          0);
    assert_reads_as_clean("Plant 4, north field\n\nid,name,lat,lng,\n1,A,1,2,\nid,name,lat,lng\n"
                          "7,\"Torre, ñ\",\"37,25\",\"-2,5\"\nTotal: 2\n",
                          3);
    assert_reads_as_clean("sep=;\nnombre;lat;lon\nA;1;2\nTorre, ñ;37°15'00\"N;2º 30' O\n", 1);
    assert_reads_as_clean("X,Y,Name\n-2.4,37.2,A\n-2.5,37.25,\"Torre, ñ\"\n0,0,nofix", 1);
    assert_reads_as_clean("A;1;2\nTorre, ñ;37.25;-2.5", 0);
}

TEST(the_other_formats_as_people_save_them_read_as_clean_files)
{
    assert_reads_as_clean("\n<?xml version='1.0' encoding='ISO-8859-1'?>" KML(PIN("A", "2,1") PIN(
                              " <![CDATA[Torre, \xF1]]>\n",
                              "\n -2.5, 37.25, 0 ") "<Placemark><LineString><coordinates>1,1 "
                                                    "2,2</coordinates></LineString></Placemark>"),
                          1);
    assert_reads_as_clean(
        "<g:gpx><g:wpt lat='1' lon='2'/><g:trk/><g:rte><g:name>No</g:name>"
        "<g:rtept lon='-2.5' lat='37.25'><g:name>Torre, ñ</g:name></g:rtept></g:rte></g:gpx>",
        1);
    assert_reads_as_clean(
        "{'features':[{'type':'Feature','geometry':null},"
        "{'type':'Feature','geometry':{'type':'MultiPoint','coordinates':[[2,1]]}},"
        "{'geometry':{'coordinates':[-2.5,37.25,512],'type':'Point'},'type':'Feature',"
        "'properties':{'NOMBRE':'Torre, ñ','top':'yes'}}],'type':'FeatureCollection'}\r\n",
        1);
}

TEST(degrees_are_read_however_they_are_typed_and_never_guessed)
{
    static const char *const good[] = { "-2.5",      "2.5W",   "W 2,5°",      "2°30'W",
                                        "2 30 00 O", "-2:30",  "2º 30′ 0″ W", "2°30'0.0''w",
                                        "2d30'W",    "−2° 30’" };
    static const char *const bad[] = { "",      "W",        "2.5N",      "-2.5W", "2.5°30'",
                                       "2°60'", "2°30\"",   "2.500.000", "1e+",   "0x2",
                                       "nan",   "2 30 0 0", "2°30'x" };
    double degrees;

    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_true(human_number_parse_degrees(good[i], false, &degrees) && degrees == -2.5);
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_false(human_number_parse_degrees(bad[i], false, &degrees));
    }
    assert_true(human_number_parse_degrees("0°30'S", true, &degrees) && degrees == -0.5);
}

TEST(only_a_height_above_take_off_becomes_a_points_height)
{
    static const struct {
        const char *text;
        double height_m;
        size_t note_count;
    } cases[] = {
        { "lat;lon;Altura (m)\n1;2;30,5", 30.5, 0 },
        { "lat,lon,height (ft)\n1,2,100", 30.48, 0 },
        { "lat,lon,height_ft\n1,2,100", 30.48, 0 },
        { "lat,lon,height\n1,2,35 m", 35, 0 },
        { "lat,lon,altitude\n1,2,512", 0, 1 },
        { "latitude,longitude,altitude(m),curvesize(m)\n1,2,35,0.2", 35, 1 },
        { KML(PIN("A", "2,1,512")), 0, 0 },
        { "QGC WPL 110\r\n0 1 0 16 0 0 0 0 9 9 500 1\r\n1 0 3 16 0 0 0 nan 1 2 45 1\r\n", 45, 0 },
        { "QGC WPL 110\n1\t0\t0\t16\t0\t0\t0\t0\t1\t2\t545\t1\n", 0, 1 },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct site site = site_of(cases[i].text);
        assert_int_equal(site.point_count, 1);
        assert_near(site.points->height_m, cases[i].height_m, 0);
        assert_int_equal(site.notes.count, cases[i].note_count);
        site_free(&site);
    }
}

TEST(a_plans_fence_is_taken_with_its_keep_out_areas)
{
    struct site site = site_of(
        "{'fileType':'Plan','geoFence':{'circles':[{'circle':{'center':[1,2],'radius':20},"
        "'inclusion':false}],'polygons':[{'inclusion':true,'polygon':[[1,2],[1.1,2],[1,2.1]]}]},"
        "'mission':{'items':[{'command':16,'frame':3,'coordinate':[1.01,2.01,30],'params':[]}]}}");

    assert_int_equal(site.areas[0].kind, KIND_FENCE);
    assert_near(site.areas[0].shape.corners[1].latitude_deg, 1.1, 0);
    assert_int_equal(site.areas[1].kind, KIND_KEEP_OUT);
    assert_near(site.areas[1].radius_m, 20, 0);
    assert_near(site.points->place.longitude_deg, 2.01, 0);
    site_free(&site);
}

TEST(a_list_of_corners_or_a_closed_path_can_be_the_fence)
{
    static const char *const files[] = {
        "lat,lon\n1,1\n1,1.1\n1.1,1\n",
        KML("<Placemark><LineString><coordinates> 1,1,0 1.1,1,0 1,1.1,0 "
            "1,1,0\n</coordinates></LineString></Placemark>"),
    };

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct site site = { 0 };
        struct error err;
        assert_succeeds(site_read(files[i], strlen(files[i]),
                                  (struct site_options){ .areas_as = KIND_FENCE }, &site, &err),
                        err);
        assert_true(site.point_count == 0 && site.areas->kind == KIND_FENCE);
        assert_int_equal(site.corner_count, 3);
        site_free(&site);
    }
}

TEST(what_is_wrong_or_ambiguous_is_refused_with_its_line)
{
    assert_refused("", "no line names a latitude");
    assert_refused("37.1,-2.3\n", "no line names a latitude");
    assert_refused("1,37.1,-2.3\n", "no line names a latitude");
    assert_refused("lat,lon\n", "no points");
    assert_refused("lat,lon,latitude\n1,2,3\n", "line 1: two columns give the latitude");
    assert_refused("lat,lon\r\n1,2\r\n137,2\r\n", "line 3: the latitude 137 is not from");
    assert_refused("lat,lon\n4105000,557000\n", "so may be metres; name the projection with --crs");
    assert_refused("x,y\n10,20\n40,20\n", "line 3: x and y look like metres");
    assert_refused("Este;Norte\n557000;4105000\n", "line 1: eastings and northings are metres");
    assert_refused("Latitud;Longitud (O)\n37;2,3\n", "line 1: 'Longitud (O)' is not plain degrees");
    assert_refused("lat,lon,height (rods)\n1,2,3\n", "line 2: the unit of 'height (rods)'");
    assert_refused("lat,lon\n1,2\nlon,lat\n2,1\n", "line 3: the latitude 'lon'");
    assert_refused("lat,lon\n1,\n", "line 2: the longitude ''");
    assert_refused("lat,lon\n2°W,37°N\n", "line 2: the latitude '2°W'");
    assert_refused("lat,lon,height\n1,2,high\n", "line 2: the height 'high'");
    assert_refused("lat,lon\n37,1,-2,3\n", "line 2 has more cells");
    assert_refused("id,lat,lon\n1,1,1\n2,2,2\n1,3,3\n", "line 4: id 1 is also on line 2");
    assert_refused("lat,lon,height,notes\n37,095,-2,36\n", "line 2: commas separate both");
    assert_refused("lat,NS,lon,EW\n37.1,N,2.3,W\n", "line 1: hemispheres");
    assert_refused("name,lat,lon\nA,1,1\nEspa\xF1"
                   "a,2,2\n",
                   "line 3 is not UTF-8");
    assert_refused("lat,lon,note\n1,1,\"open\n2,2,x\n", "line 2: a quote is never closed");

    assert_refused(KML(PIN("A", "2,137")), "line 2: the latitude 137");
    assert_refused(KML(PIN("A", "2,5,37,2")), "line 2: '2,5,37,2' is not longitude,latitude");
    assert_refused(KML(PIN("A & B", "2,1")), "line 2: not valid XML");
    assert_refused("<!DOCTYPE kml [<!ENTITY a 'b'>]>" KML(PIN("&a;", "2,1")), "entities");
    assert_refused("<html></html>", "neither KML nor GPX");
    assert_refused("{'a':1}", "neither GeoJSON");
    assert_refused("{'features':[\n\n{'type':'Point','coordinates':[1]}]}", "line 3: a position");
    assert_refused("{'features':[\n{'type':'Point','coordinates':[1,2]}", "line 2: not valid JSON");
    assert_refused("{\n'name':'\xF1'}", "line 2 is not UTF-8");
    assert_refused("{'crs':{'properties':{'name':'local grid'}}}", "--crs");
    assert_refused("{'type':'Polygon','coordinates':[[[1,1],[2,2],[1,1]]]}", "three corners");
    assert_refused("QGC WPL 110\n0 0 0 5001 4 0 0 0 1 1 0 0\n", "line 2: this polygon does not");
    assert_refused("QGC WPL 110\n1 0 1 16 0 0 0 0 10 20 -5 1\n", "line 2: its frame");
    assert_refused("QGC WPL 110\n1 0 3 16 0 0\n", "line 2: it has 6 fields");
    assert_refused("PK\3\4 cut short", "damaged");
}

TEST(a_site_has_up_to_100000_points)
{
    struct buffer text = { 0 };

    buffer_append_text(&text, "lat,lon\n");
    for (int i = 0; i < SITE_MAX_POINTS; i++) {
        buffer_append_text(&text, "1,2\n");
    }
    struct site site = site_of(text.data);
    buffer_append_text(&text, "1,2\n");
    assert_refused(text.data, "more than 100000 points");
    site_free(&site);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_as_people_save_it_reads_as_a_clean_one),
        cmocka_unit_test(the_other_formats_as_people_save_them_read_as_clean_files),
        cmocka_unit_test(degrees_are_read_however_they_are_typed_and_never_guessed),
        cmocka_unit_test(only_a_height_above_take_off_becomes_a_points_height),
        cmocka_unit_test(a_plans_fence_is_taken_with_its_keep_out_areas),
        cmocka_unit_test(a_list_of_corners_or_a_closed_path_can_be_the_fence),
        cmocka_unit_test(what_is_wrong_or_ambiguous_is_refused_with_its_line),
        cmocka_unit_test(a_site_has_up_to_100000_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
