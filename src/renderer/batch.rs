//! Parts of a scene, for pictures that no list is large enough to draw at once.

use std::ops::Range;

use super::GpuScene;

/// A part of a scene. Drawing all the parts of one into a view gives the whole picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    pub(super) instances: Range<u32>,
    pub(super) clusters: Range<u32>,
    pub(super) opaque: bool,
    pub(super) blended: bool,
    pub(super) continues: bool,
}

impl Batch {
    /// The whole of `scene`, starting a new picture.
    pub fn whole(scene: &GpuScene) -> Self {
        let mut world = scene.world();
        let ((instances, clusters), blended) = (world.ends(), world.has_blended());
        Self {
            instances: 0..instances,
            clusters: 0..clusters,
            opaque: true,
            blended,
            continues: false,
        }
    }

    /// Says whether the batch adds to the view's picture instead of starting a new one.
    #[must_use]
    pub fn continuing(self, continues: bool) -> Self {
        Self { continues, ..self }
    }

    /// Cuts the batch into about `parts`, by instances and, within one instance, by clusters.
    /// `None` if it is down to one cluster. Draw them in order: blended surfaces come last. Those are sorted
    /// only within a part, if they have to be cut too.
    pub fn split(&self, parts: u32) -> Option<Vec<Self>> {
        let cut = |range: &Range<u32>| {
            let (each, end) = ((range.len() as u32).div_ceil(parts.max(2)), range.end);
            range.clone().step_by(each as usize).map(move |start| start..end.min(start + each))
        };
        if self.opaque && self.blended {
            Some(vec![
                Self { blended: false, ..self.clone() },
                Self { opaque: false, ..self.clone() },
            ])
        } else if self.instances.len() > 1 {
            Some(cut(&self.instances).map(|instances| Self { instances, ..self.clone() }).collect())
        } else if self.clusters.len() > 1 {
            Some(cut(&self.clusters).map(|clusters| Self { clusters, ..self.clone() }).collect())
        } else {
            None
        }
    }
}
