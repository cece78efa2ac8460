//! The one matrix kernel, behind unquantised weights and attention, and the threads that run it.
//!
//! candle's float product repacks its right side at each call, which costs more than the product
//! when a few replies advance one token each. Here the right side is stored ready to use.

use std::array::from_fn;
use std::sync::{Mutex, PoisonError};

/// Columns in a panel.
pub const WIDTH: usize = 64;

/// One row of a panel, in bfloat16. A panel is a slice of these.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct PanelRow(pub [u16; WIDTH]);

impl PanelRow {
    pub const ZERO: Self = Self([0; WIDTH]);
}

#[inline(always)]
pub fn widen(value: u16) -> f32 {
    f32::from_bits(u32::from(value) << 16)
}

/// Rounds to the nearest bfloat16.
#[inline(always)]
pub fn narrow(value: f32) -> u16 {
    (value.to_bits().saturating_add(0x8000) >> 16) as u16
}

/// Runs `work` compiled for the widest vectors of this processor. Only code that is inlined into
/// it gains, so mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,fma")]
        fn avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx2,fma")]
        fn avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if has_wide_vectors() {
            // SAFETY: the processor has AVX-512, which implies FMA.
            return unsafe { avx512(work) };
        } else if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            // SAFETY: the processor has both features.
            return unsafe { avx2(work) };
        }
    }
    work()
}

fn has_wide_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512f");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Spreads `tasks` over the rayon pool that the caller is in, or else over candle's spinning threads.
pub fn in_parallel<T>(tasks: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).for_each(&work);
    if rayon::current_thread_index().is_none() {
        return candle_core::utils::barrier_pool().execute(|_| drain());
    }
    rayon::scope(|scope| {
        (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| drain()));
        drain();
    });
}

/// Cuts a row-major matrix into bands of `width` columns, so that threads can write one each.
pub fn column_bands(matrix: &mut [f32], columns: usize, width: usize) -> Vec<Vec<&mut [f32]>> {
    let rows = matrix.len() / columns;
    let mut bands: Vec<_> = (0..columns.div_ceil(width)).map(|_| Vec::with_capacity(rows)).collect();
    for row in matrix.chunks_mut(columns) {
        bands.iter_mut().zip(row.chunks_mut(width)).for_each(|(band, piece)| band.push(piece));
    }
    bands
}

/// Sets `product` to `rows` × `panel`, where each of `rows` is as long as `panel`.
pub fn multiply(rows: &[f32], panel: &[PanelRow], product: &mut [[f32; WIDTH]]) {
    // Six rows of sums fill the vector registers, with room left for the operands.
    for (rows, product) in rows.chunks(6 * panel.len()).zip(product.chunks_mut(6)) {
        match product.len() {
            1 => multiply_rows::<1>(rows, panel, product),
            2 => multiply_rows::<2>(rows, panel, product),
            3 => multiply_rows::<3>(rows, panel, product),
            4 => multiply_rows::<4>(rows, panel, product),
            5 => multiply_rows::<5>(rows, panel, product),
            _ => multiply_rows::<6>(rows, panel, product),
        }
    }
}

fn multiply_rows<const ROWS: usize>(rows: &[f32], panel: &[PanelRow], product: &mut [[f32; WIDTH]]) {
    if has_wide_vectors() {
        vectorised(
            #[inline(always)]
            || tile::<ROWS, 4>(rows, panel, 0, product),
        );
    } else {
        for first in 0..WIDTH / LANES {
            vectorised(
                #[inline(always)]
                || tile::<ROWS, 1>(rows, panel, first, product),
            );
        }
    }
}

const LANES: usize = 16;

/// Computes `VECTORS` groups of [`LANES`] columns, from group `first` on.
#[inline(always)]
fn tile<const ROWS: usize, const VECTORS: usize>(
    rows: &[f32],
    panel: &[PanelRow],
    first: usize,
    product: &mut [[f32; WIDTH]],
) {
    let depth = panel.len();
    let rows: [&[f32]; ROWS] = from_fn(|row| &rows[row * depth..][..depth]);
    let mut sums = [[[0f32; LANES]; VECTORS]; ROWS];
    for step in 0..depth {
        let packed = &panel[step].0.as_chunks::<LANES>().0[first..][..VECTORS];
        let mut right = [[0f32; LANES]; VECTORS];
        for vector in 0..VECTORS {
            for lane in 0..LANES {
                right[vector][lane] = widen(packed[vector][lane]);
            }
        }
        // Spelled out, as the compiler will not unroll a loop with so large a body.
        macro_rules! add_rows {
            ($($row:literal)*) => {$(
                if $row < ROWS {
                    add_scaled(&mut sums[$row], &right, rows[$row][step]);
                }
            )*};
        }
        add_rows!(0 1 2 3 4 5);
    }
    for row in 0..ROWS {
        product[row][first * LANES..][..VECTORS * LANES].copy_from_slice(sums[row].as_flattened());
    }
}

#[inline(always)]
fn add_scaled<const VECTORS: usize>(
    sums: &mut [[f32; LANES]; VECTORS],
    right: &[[f32; LANES]; VECTORS],
    by: f32,
) {
    for vector in 0..VECTORS {
        for lane in 0..LANES {
            sums[vector][lane] = right[vector][lane].mul_add(by, sums[vector][lane]);
        }
    }
}

/// `e^x` to six digits, in a form that vectorises, as `f32::exp` does not.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let x = x.clamp(-60.0, 60.0);
    let shifted = x.mul_add(std::f32::consts::LOG2_E, ROUNDER);
    let rest = (shifted - ROUNDER).mul_add(-std::f32::consts::LN_2, x);
    let mut series = 1.0 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = rest.mul_add(series, coefficient);
    }
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Folds `values` by halves, an order that vectorises.
#[inline(always)]
pub fn reduce(mut values: [f32; WIDTH], join: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [32, 16, 8, 4, 2, 1] {
        for index in 0..half {
            values[index] = join(values[index], values[index + half]);
        }
    }
    values[0]
}
