//! Quantised weights that stay in their file.
//!
//! At its first product, candle copies most kinds into a layout that suits the processor, and keeps
//! the original too. An original that is a mapped file can be given back to the system.

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use candle_core::quantized::{GgmlDType, GgmlType, QStorage, QTensor, QuantizedType, k_quants};
use candle_core::{CpuStorage, Device, Result, Tensor, bail};
use half::f16;
use memmap2::Mmap;

pub struct Quantised {
    pub tensor: QTensor,
    pages: Arc<Pages>,
}

struct Pages {
    map: Mmap,
    /// candle made no copy, and multiplies from here.
    is_in_use: AtomicBool,
}

impl Quantised {
    pub fn new(kind: GgmlDType, map: Mmap, shape: &[usize]) -> Result<Self> {
        let pages = Arc::new(Pages { map, is_in_use: AtomicBool::new(false) });
        let blocks = match kind {
            GgmlDType::Q4_0 => Blocks::<k_quants::BlockQ4_0>::of(&pages),
            GgmlDType::Q4_1 => Blocks::<k_quants::BlockQ4_1>::of(&pages),
            GgmlDType::Q5_0 => Blocks::<k_quants::BlockQ5_0>::of(&pages),
            GgmlDType::Q5_1 => Blocks::<k_quants::BlockQ5_1>::of(&pages),
            GgmlDType::Q8_0 => Blocks::<k_quants::BlockQ8_0>::of(&pages),
            GgmlDType::Q2K => Blocks::<k_quants::BlockQ2K>::of(&pages),
            GgmlDType::Q3K => Blocks::<k_quants::BlockQ3K>::of(&pages),
            GgmlDType::Q4K => Blocks::<k_quants::BlockQ4K>::of(&pages),
            GgmlDType::Q5K => Blocks::<k_quants::BlockQ5K>::of(&pages),
            GgmlDType::Q6K => Blocks::<k_quants::BlockQ6K>::of(&pages),
            _ => bail!("{kind:?} is not a type for weights"),
        }?;
        Ok(Self { tensor: QTensor::new(QStorage::Cpu(blocks), shape)?, pages })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.pages.map
    }

    /// Multiplies `count` rows.
    pub fn apply(&self, rows: &[f32], count: usize) -> Result<Vec<f32>> {
        // On x86, candle takes a single row through Q6_K's original, which would then stay beside its copy.
        if count == 1 && cfg!(target_arch = "x86_64") && self.tensor.dtype() == GgmlDType::Q6K {
            let mut twice = self.apply(&rows.repeat(2), 2)?;
            twice.truncate(twice.len() / 2);
            return Ok(twice);
        }
        let rows = Tensor::from_slice(rows, (count, rows.len() / count), &Device::Cpu)?;
        let product = rows.apply_op1_no_bwd(&self.tensor)?;
        #[cfg(unix)]
        if !self.pages.is_in_use.load(Relaxed) {
            // SAFETY: the map is read-only, so a page that is needed again comes back as it was.
            unsafe { self.pages.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) }?;
        }
        product.flatten_all()?.to_vec1()
    }
}

struct Blocks<T> {
    pages: Arc<Pages>,
    kind: PhantomData<T>,
}

impl<T: GgmlType + 'static> Blocks<T> {
    fn of(pages: &Arc<Pages>) -> Result<Box<dyn QuantizedType>> {
        if !pages.map.as_ptr().cast::<T>().is_aligned() {
            bail!("the tensor is not aligned");
        }
        Ok(Box::new(Self { pages: pages.clone(), kind: PhantomData }))
    }

    fn all(&self) -> &[T] {
        let bytes = &self.pages.map;
        // SAFETY: the start is aligned, and a block is plain numbers, for which any bytes are valid.
        unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len() / size_of::<T>()) }
    }
}

impl<T: GgmlType + 'static> QuantizedType for Blocks<T> {
    fn dtype(&self) -> GgmlDType {
        T::DTYPE
    }

    fn matmul_t(&self, sizes: (usize, usize, usize), rows: &[f32], product: &mut [f32]) -> Result<()> {
        self.pages.is_in_use.store(true, Relaxed);
        k_quants::matmul(sizes, rows, self.all(), product)
    }

    fn matmul_t_f16(&self, _: (usize, usize, usize), _: &[f16], _: &mut [f16]) -> Result<()> {
        bail!("the engine multiplies only 32-bit rows")
    }

    fn embedding(&self, tokens: &[u32], _: usize, width: usize) -> Result<CpuStorage> {
        let (mut values, blocks) = (vec![0.0; tokens.len() * width], width / T::BLCK_SIZE);
        for (&token, row) in tokens.iter().zip(values.chunks_mut(width)) {
            T::to_float(&self.all()[token as usize * blocks..][..blocks], row);
        }
        Ok(CpuStorage::F32(values))
    }

    fn dequantize(&self, count: usize) -> Result<CpuStorage> {
        let mut values = vec![0.0; count];
        T::to_float(self.all(), &mut values);
        Ok(CpuStorage::F32(values))
    }

    fn storage_size_in_bytes(&self) -> usize {
        self.pages.map.len()
    }

    fn size(&self) -> usize {
        self.pages.map.len()
    }

    fn as_ptr(&self) -> *const u8 {
        self.pages.map.as_ptr()
    }

    fn block_size(&self) -> usize {
        T::BLCK_SIZE
    }

    fn from_float(&mut self, _: &[f32]) {
        unreachable!("candle quantises only into storage of its own")
    }

    fn from_float_imatrix(&mut self, values: &[f32], _: &[f32], _: usize) {
        self.from_float(values);
    }
}
