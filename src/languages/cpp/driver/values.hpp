// Reads a value of a declared type into the type that the student's code takes, and shows what it gives.
// It follows the student's code, so it includes little, keeps to its own namespace, and is valid C++11.
// Of the overloads that fit, the one of the highest rank is taken; rank 0 says that nothing fits.
#pragma GCC system_header
#include <type_traits>
#include <utility>
#include <vector>

#include "calls.h"

namespace grader_driver {

template <int N> struct Rank : Rank<N - 1> {};
template <> struct Rank<0> {};
typedef Rank<5> Best;
template <class... Types> struct Pack {};
template <class T> struct As {};
template <bool Holds, class T = void> using If = typename std::enable_if<Holds, T>::type;
template <class T> using Bare = typename std::decay<T>::type;

// The declared types.
struct Whole {};
struct Real {};
struct Truth {};
struct Letter {};
struct Text {};
struct Nothing {};
template <class D> struct Boxed {};
template <class D> struct Seq {};
template <class K, class V> struct Dict {};
// The glue gives it `Parts`, each with its `Declared` and `Plain` type, and with `get` and `field`; and `make`.
template <int N> struct Record;

template <class D> bool is_null(D) { return grader_take_null(); }
inline bool is_null(Whole) { return false; }
inline bool is_null(Real) { return false; }
inline bool is_null(Truth) { return false; }
inline bool is_null(Letter) { return false; }

struct Given {
    Given() { grader_keep_all(1); }
    ~Given() { grader_keep_all(0); }
};

template <class D, class T> T take() { return Given(), wrapped(D(), As<T>(), Best()); }

template <class D, class T> T content(D, As<T>, Rank<0>) { grader_misfit(""); }
template <class T> using Number = If<std::is_arithmetic<T>::value, T>;
template <class T> Number<T> content(Whole, As<T>, Rank<1>) { return static_cast<T>(grader_take_integer()); }
template <class T> Number<T> content(Truth, As<T>, Rank<1>) { return static_cast<T>(grader_take_integer()); }
template <class T> Number<T> content(Letter, As<T>, Rank<1>) { return static_cast<T>(grader_take_integer()); }
template <class T> Number<T> content(Real, As<T>, Rank<1>) { return static_cast<T>(grader_take_real()); }

template <class D, class T> T content(Boxed<D>, As<T>, Rank<1>) {
    grader_take_integer();
    return content(D(), As<T>(), Best());
}

template <class T, class = typename T::traits_type> T content(Text, As<T>, Rank<1>) {
    long long size = grader_take_integer();
    return T(grader_take_bytes(size), size);
}

template <class T> auto reserve(T &items, long long size, Rank<1>) -> decltype(items.reserve(size)) { items.reserve(size); }
template <class T> void reserve(T &, long long, Rank<0>) {}

template <class D, class T, class Item = typename T::value_type>
auto content(Seq<D>, As<T>, Rank<3>) -> decltype(void(std::declval<T &>().insert(std::declval<T &>().end(), std::declval<Item>())), T()) {
    T items;
    long long size = grader_take_integer();
    grader_driver::reserve(items, size, Best());
    while (size--) items.insert(items.end(), grader_driver::take<D, Item>());
    return items;
}

// The commonest case, without the code for growing, which takes long to compile.
template <class D, class Item, class = Number<Item>> std::vector<Item> content(Seq<D>, As<std::vector<Item>>, Rank<4>) {
    std::vector<Item> items(grader_take_integer());
    for (auto &&item : items) item = wrapped(D(), As<Item>(), Best());
    return items;
}

// An array in the manner of C.
template <class Item> struct Span {
    Item *first;
    long long size;
    Item *begin() const { return first; }
    Item *end() const { return first + size; }
};

template <class D, class Item> Span<Item> take_span() {
    Given given;
    long long size = grader_take_integer();
    Span<Item> items = {size < 0 ? nullptr : new Item[size + 1](), size < 0 ? 0 : size};
    for (Item &item : items) item = grader_driver::take<D, Item>();
    return items;
}

template <class D, class T, class Item = typename T::value_type>
If<std::is_constructible<T, Item *, unsigned long>::value, T> content(Seq<D>, As<T>, Rank<2>) {
    Span<Item> items = take_span<D, Item>();
    return T(items.first, static_cast<unsigned long>(items.size));
}

template <class D, class A, class B> std::pair<A, B> content(Seq<D>, As<std::pair<A, B>>, Rank<1>) {
    if (grader_take_integer() != 2) grader_misfit(", whose pair cannot take this array");
    A first = grader_driver::take<D, A>();
    return std::pair<A, B>(std::move(first), grader_driver::take<D, B>());
}

template <class K, class V, class T, class Item = typename T::mapped_type> T content(Dict<K, V>, As<T>, Rank<1>) {
    T entries;
    for (long long left = grader_take_integer(); left > 0; left--) {
        typename T::key_type key = grader_driver::take<K, typename T::key_type>();
        entries.emplace(std::move(key), grader_driver::take<V, Item>());
    }
    return entries;
}

// A part has the type of its field or getter.
template <class Part, class T> auto part_type(Rank<1>) -> As<Bare<decltype(Part::get(std::declval<T &>(), Best()))>>;
template <class Part, class T> auto part_type(Rank<0>) -> As<typename Part::Plain>;

template <class Part, class T, class Value>
auto set(T &record, Value &value, Rank<1>) -> decltype(void(Part::field(record) = std::move(value))) { Part::field(record) = std::move(value); }
template <class Part, class T, class Value> void set(T &, Value &, Rank<0>) { grader_misfit(", whose record lacks a constructor or a field"); }

template <class T> T *with_parts(T *record, Pack<>) { return record; }
template <class T, class Part, class... Parts, class Value, class... Values>
T *with_parts(T *record, Pack<Part, Parts...>, Value &value, Values &...values) {
    grader_driver::set<Part>(*record, value, Best());
    return grader_driver::with_parts(record, Pack<Parts...>(), values...);
}

// A plain struct is filled by name, since its fields may stand in another order.
template <class T> struct IsPlain { static const bool value = __is_aggregate(T); };
template <class R, class T, class Parts, class... Values, class = If<!IsPlain<T>::value>>
auto assemble(R, As<T>, Parts, Rank<4>, Values &...values) -> decltype(R::make(As<T>(), std::move(values)...)) { return R::make(As<T>(), std::move(values)...); }
template <class R, class T, class Parts, class... Values, class = If<!IsPlain<T>::value>>
auto assemble(R, As<T>, Parts, Rank<3>, Values &...values) -> decltype(R::make(As<T>(), values...)) { return R::make(As<T>(), values...); }
template <class R, class T, class Parts, class... Values>
If<std::is_default_constructible<T>::value, T *> assemble(R, As<T>, Parts, Rank<2>, Values &...values) { return grader_driver::with_parts(new T(), Parts(), values...); }
template <class R, class T, class Part, class... Parts, class Value, class... Values>
If<std::is_constructible<T, Value &>::value, T *> assemble(R, As<T>, Pack<Part, Parts...>, Rank<1>, Value &value, Values &...values) {
    return grader_driver::with_parts(new T(value), Pack<Parts...>(), values...);
}
template <class R, class T, class Parts, class... Values> T *assemble(R, As<T>, Parts, Rank<0>, Values &...) { grader_misfit(", whose record lacks a constructor for its parts"); }

template <class D, class T> T take_as(As<T>) { return grader_driver::take<D, T>(); }

template <class T, class All, class... Values> T *take_parts(As<T>, All, Pack<>, Values &...values) { return grader_driver::assemble(All(), As<T>(), typename All::Parts(), Best(), values...); }
template <class T, class All, class Part, class... Parts, class... Values>
T *take_parts(As<T>, All, Pack<Part, Parts...>, Values &...values) {
    auto value = grader_driver::take_as<typename Part::Declared>(decltype(part_type<Part, T>(Best()))());
    return grader_driver::take_parts(As<T>(), All(), Pack<Parts...>(), values..., value);
}

// A record is made in place: a copy's destructor might free its children.
template <int N, class T> If<std::is_class<T>::value, T *> take_new(Record<N>, As<T>, Rank<2>) {
    typedef typename Record<N>::Parts Parts;
    grader_take_integer();
    return grader_driver::take_parts(As<T>(), Record<N>(), Parts());
}
template <class D, class T> If<std::is_move_constructible<T>::value, T *> take_new(D, As<T>, Rank<1>) { return new T(content(D(), As<T>(), Best())); }
template <class D, class T> T *take_new(D, As<T>, Rank<0>) { grader_misfit(""); }

template <int N, class T> If<std::is_class<T>::value && std::is_move_constructible<T>::value, T> content(Record<N>, As<T>, Rank<1>) {
    return std::move(*take_new(Record<N>(), As<T>(), Best()));
}

template <class T> If<std::is_convertible<char *, T *>::value, T *> wrapped(Text, As<T *>, Rank<4>) { return grader_take_text(); }
template <class D, class T> T *wrapped(D, As<T *>, Rank<3>) {
    return is_null(D()) ? nullptr : take_new(D(), As<typename std::remove_const<T>::type>(), Best());
}
template <class D, class T, class Item = typename T::element_type> auto wrapped(D, As<T>, Rank<2>) -> decltype(void(std::declval<T &>().reset()), T()) {
    return T(grader_driver::take<D, Item *>());
}
template <class D, class T> auto wrapped(D, As<T>, Rank<1>) -> decltype(void(std::declval<T &>().has_value()), T(std::declval<typename T::value_type>())) {
    return is_null(D()) ? T() : T(grader_driver::take<D, typename T::value_type>());
}
template <class D, class T> T wrapped(D, As<T>, Rank<0>) {
    if (is_null(D())) grader_misfit(", which cannot take a null");
    return content(D(), As<T>(), Best());
}

template <class D, class T> void show(const T &value) { shown(D(), value, Best()); }

template <class D, class T> void shown(D, const T &, Rank<0>) { grader_misfit(""); }
template <class T, class To> using IfIs = If<std::is_convertible<T, To>::value>;
template <class T> IfIs<T, long long> shown(Whole, const T &value, Rank<1>) { grader_show_integer(value); }
template <class T> If<std::is_floating_point<T>::value> shown(Whole, const T &value, Rank<2>) { grader_show_real(value); }
template <class T> IfIs<T, double> shown(Real, const T &value, Rank<1>) { grader_show_real(value); }
template <class T> IfIs<T, bool> shown(Truth, const T &value, Rank<1>) { grader_put(value ? "true" : "false"); }
template <class T> IfIs<T, char> shown(Letter, const T &value, Rank<1>) {
    char letter = value;
    grader_show_text(&letter, 1);
}
template <class T, class = typename T::traits_type> void shown(Text, const T &text, Rank<1>) { grader_show_text(text.size() ? text.data() : "", text.size()); }

template <class K, class V, class Pair> void show_pair(const Pair &pair) {
    grader_put("[");
    grader_driver::show<K>(pair.first);
    grader_put(",");
    grader_driver::show<V>(pair.second);
    grader_put("]");
}
template <class D, class A, class B> void shown(Seq<D>, const std::pair<A, B> &pair, Rank<1>) { grader_driver::show_pair<D, D>(pair); }

template <class D, class T> auto shown(Seq<D>, const T &items, Rank<2>) -> decltype(void(std::declval<T &>().begin())) {
    const char *comma = "";
    grader_put("[");
    for (const auto &item : const_cast<T &>(items)) {
        grader_put(comma);
        grader_driver::show<D>(item);
        comma = ",";
    }
    grader_put("]");
}

template <class K, class V, class T> auto shown(Dict<K, V>, const T &entries, Rank<1>) -> decltype(void(entries.begin()->second)) {
    const char *comma = "";
    grader_put("{\"\":[");
    for (const auto &entry : entries) {
        grader_put(comma);
        grader_driver::show_pair<K, V>(entry);
        comma = ",";
    }
    grader_put("]}");
}

template <class Part, class T> auto show_part(T &record, Rank<1>) -> decltype(void(Part::get(record, Best()))) {
    grader_driver::show<typename Part::Declared>(Part::get(record, Best()));
}
template <class Part, class T> void show_part(T &, Rank<0>) { grader_misfit(", whose record lacks a public field or a getter"); }

template <class T> void show_parts(T &, Pack<>) {}
template <class T, class Part, class... Parts> void show_parts(T &record, Pack<Part, Parts...>) {
    grader_driver::show_part<Part>(record, Best());
    grader_put(sizeof...(Parts) ? "," : "");
    grader_driver::show_parts(record, Pack<Parts...>());
}

template <int N, class T> void shown(Record<N>, const T &record, Rank<1>) {
    if (!grader_enter()) return;
    // A getter need not be const.
    grader_driver::show_parts(const_cast<T &>(record), typename Record<N>::Parts());
    grader_leave();
}

template <class T> void keep(T *const &pointer) { grader_keep(pointer); }
template <class T> void keep(const T &) {}

template <class D, class T> auto shown(D, const T &held, Rank<3>) -> decltype(void(*held), void(static_cast<bool>(held))) {
    grader_driver::keep(held);
    held ? grader_driver::show<D>(*held) : grader_put("null");
}
template <class T> IfIs<T, const char *> shown(Text, const T &text, Rank<4>) { grader_show_text(text, -1); }
template <class D, class T> void shown(Boxed<D>, const T &value, Rank<5>) { grader_driver::show<D>(value); }

}  // namespace grader_driver
