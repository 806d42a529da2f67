// Makes one call. The glue describes each method as a struct with `Declared`, `Result` and `Usual` types, and with
// `address` and `call`, which are templates so that a method that is not there fails its own cases, not the build.
#pragma GCC system_header
#include "values.hpp"

namespace grader_driver {

template <class D> struct InOut {};

template <class C, class R, class... P> Pack<P...> parameters(C *, R (*)(P...));
template <class C, class Owner, class R, class... P> Pack<P...> parameters(C *, R (Owner::*)(P...));
template <class C, class Owner, class R, class... P> Pack<P...> parameters(C *, R (Owner::*)(P...) const);

// The arguments that are answers too, each after those before it.
struct Unchanged {
    void show() const {}
};
template <class Before, class D, class T> struct Changed {
    Before before;
    T &value;
    void show() const {
        before.show();
        grader_driver::show<D>(value);
        grader_put("\t");
    }
};

template <class D> struct Argument {
    typedef D Declared;
    template <class P, class Before, class T> static Before after(Before before, T &) { return before; }
};
template <class D> struct Argument<InOut<D>> {
    typedef D Declared;
    template <class P, class Before, class T> static Changed<Before, D, T> after(Before before, T &value) {
        if (!std::is_reference<P>::value && !std::is_constructible<bool, P>::value) grader_misfit(", which changes only a copy");
        return {before, value};
    }
};

template <class M, class C, class... A> using Returned = decltype(M::call(std::declval<C *&>(), std::declval<A>()...));

template <class M, class C, class After, class... A, class = Returned<M, C, A...>>
void finish(Nothing, Rank<2>, C *&self, After after, A &&...arguments) {
    M::call(self, static_cast<A &&>(arguments)...);
    after.show();
}
template <class M, class Result, class C, class After, class... A>
If<!std::is_void<Returned<M, C, A...>>::value> finish(Result, Rank<1>, C *&self, After after, A &&...arguments) {
    const auto &result = M::call(self, static_cast<A &&>(arguments)...);
    after.show();
    grader_driver::show<Result>(result);
}
template <class M, class Result, class C, class After, class... A> void finish(Result, Rank<0>, C *&, After, A &&...) { grader_misfit(""); }

template <class M, class C, class After, class... P, class... A>
void gather(As<M>, Rank<3>, C *&self, After after, Pack<>, Pack<P...>, A &&...taken) {
    grader_driver::finish<M>(typename M::Result(), Best(), self, after, static_cast<A &&>(taken)...);
}

template <class D> D item_of(Seq<D>);
template <class D> using ItemOf = decltype(grader_driver::item_of(typename Argument<D>::Declared()));

// An array as a pointer, with its length where the interface does not pass that itself.
template <class M, class C, class After, class D, class... Ds, class Item, class Size, class... P, class... A, class Inner = ItemOf<D>>
If<(sizeof...(P) >= sizeof...(Ds)) && std::is_integral<Size>::value && std::is_default_constructible<Bare<Item>>::value>
gather(As<M>, Rank<3>, C *&self, After after, Pack<D, Ds...>, Pack<Item *, Size, P...>, A &&...taken) {
    auto items = grader_driver::take_span<Inner, Bare<Item>>();
    gather(As<M>(), Best(), self, Argument<D>::template after<Item *>(after, items), Pack<Ds...>(), Pack<P...>(),
           static_cast<A &&>(taken)..., items.first, static_cast<Size>(items.size));
}
template <class M, class C, class After, class D, class... Ds, class Item, class... P, class... A, class Inner = ItemOf<D>>
If<std::is_arithmetic<Item>::value> gather(As<M>, Rank<2>, C *&self, After after, Pack<D, Ds...>, Pack<Item *, P...>, A &&...taken) {
    auto items = grader_driver::take_span<Inner, Bare<Item>>();
    gather(As<M>(), Best(), self, Argument<D>::template after<Item *>(after, items), Pack<Ds...>(), Pack<P...>(), static_cast<A &&>(taken)..., items.first);
}

template <class M, class C, class After, class D, class... Ds, class Next, class... P, class... A>
If<!std::is_abstract<Bare<Next>>::value> gather(As<M>, Rank<1>, C *&self, After after, Pack<D, Ds...>, Pack<Next, P...>, A &&...taken) {
    auto next = grader_driver::take<typename Argument<D>::Declared, Bare<Next>>();
    gather(As<M>(), Best(), self, Argument<D>::template after<Next>(after, next), Pack<Ds...>(), Pack<P...>(),
           static_cast<A &&>(taken)..., static_cast<Next &&>(next));
}
template <class M, class C, class After, class Declared, class Taken, class... A>
void gather(As<M>, Rank<0>, C *&, After, Declared, Taken, A &&...) { grader_misfit(""); }

// A constructor, a template or an overloaded method has no address, and is tried with the usual types.
template <class M, class C, class... P, class = Returned<M, C, P...>> std::true_type takes(Pack<P...>, Rank<1>);
template <class M, class C, class Types> std::false_type takes(Types, Rank<0>);

template <class M, class C, class Choices> struct Usual { typedef Pack<> Types; };
template <class M, class C, class First, class... Others> struct Usual<M, C, Pack<First, Others...>> {
    typedef typename std::conditional<decltype(takes<M, C>(First(), Best()))::value, First, typename Usual<M, C, Pack<Others...>>::Types>::type Types;
};

template <class M, class C> auto types_of(C *self, Rank<1>) -> decltype(M::address(self));
template <class M, class C> auto types_of(C *, Rank<0>) -> typename Usual<M, C, typename M::Usual>::Types;

template <class M, class C> void call(C *&self, const char *lack) {
    grader_look_for(lack);
    gather(As<M>(), Best(), self, Unchanged(), typename M::Declared(), decltype(grader_driver::types_of<M>(self, Best()))());
}

template <class C> auto destroy(C *self, Rank<1>) -> If<std::is_destructible<C>::value> { delete self; }
template <class C> void destroy(C *, Rank<0>) {}

struct Constructor {
    template <class C, class... A> static auto call(C *&self, A &&...arguments) -> decltype(void(new C(static_cast<A &&>(arguments)...))) {
        if (grader_must_throw()) return void(new C(static_cast<A &&>(arguments)...));
        // The old object must not count against the new one's memory.
        grader_driver::destroy(self, Best());
        self = new C(static_cast<A &&>(arguments)...);
    }
};

}  // namespace grader_driver
