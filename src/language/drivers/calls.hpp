// The half of the C++ driver that follows the student's code. It includes little and keeps to its
// own namespace, so that it clashes with no name of theirs.
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace grader_driver {

void dispatch(long long method);
long long take_integer();
double take_double();
std::string take_text();
void put(const char *json);
void show(bool value);
void show(long long value);
void show(double value);
void show(char value);
void show(const std::string &text);
[[noreturn]] void missing(const char *what);

inline void show(int value) { show(static_cast<long long>(value)); }

template <class Item> void show(const std::vector<Item> &items) {
    put("[");
    for (std::size_t i = 0; i < items.size(); i++) {
        if (i > 0) put(",");
        grader_driver::show(items[i]);
    }
    put("]");
}

template <class Scalar> void take(Scalar &value) { value = static_cast<Scalar>(take_integer()); }
inline void take(double &value) { value = take_double(); }
inline void take(std::string &value) { value = take_text(); }

template <class Item> void take(std::vector<Item> &items) {
    long long count = take_integer();
    items.reserve(count);
    while (count-- > 0) {
        Item item;
        grader_driver::take(item);
        items.push_back(std::move(item));
    }
}

// What a type becomes under the common `#define int long long`.
template <class Type> struct Wide { using type = Type; };
template <> struct Wide<int> { using type = long long; };
template <class Item> struct Wide<std::vector<Item>> { using type = std::vector<typename Wide<Item>::type>; };

template <class... Types> struct Takes {};

template <class Result, class Call, class... Taken> void make(Call call, Takes<>, Taken &...arguments) {
    if constexpr (std::is_void_v<Result>) {
        call(arguments...);
    } else {
        const Result &result = call(arguments...);
        grader_driver::show(result);
    }
}

template <class Result, class Call, class Next, class... Rest, class... Taken>
void make(Call call, Takes<Next, Rest...>, Taken &...arguments) {
    Next next;
    grader_driver::take(next);
    grader_driver::make<Result>(call, Takes<Rest...>{}, arguments..., next);
}

// `call` is generic, so a method that is not there fails its own cases instead of the build.
template <class Class, class Result, class... Parameters, class Call>
void call_if_present(Class *&instance, const char *lack, Call call) {
    using WideResult = typename Wide<Result>::type;
    auto bound = [&](auto &...arguments) -> decltype(auto) { return call(instance, arguments...); };
    if constexpr (std::is_invocable_r_v<WideResult, Call, Class *&, Parameters &...>) {
        grader_driver::make<WideResult>(bound, Takes<Parameters...>{});
    } else if constexpr (std::is_invocable_r_v<Result, Call, Class *&, Parameters &...>) {
        grader_driver::make<Result>(bound, Takes<Parameters...>{});
    } else if constexpr (std::is_invocable_r_v<WideResult, Call, Class *&, typename Wide<Parameters>::type &...>) {
        grader_driver::make<WideResult>(bound, Takes<typename Wide<Parameters>::type...>{});
    } else {
        missing(lack);
    }
}

struct Construct {
    template <class Class, class... Arguments>
    auto operator()(Class *&instance, Arguments &...arguments) const -> decltype(void(new Class(arguments...))) {
        // The old object must not count against the new one's memory.
        if constexpr (std::is_destructible_v<Class>) delete instance;
        instance = new Class(arguments...);
    }
};

}  // namespace grader_driver
