# The forms of Karmada's declarations that karmap's rules mirror, by fingerprint, with what each form does
# (model-labelled from the source). A comment gives the first revision seen with the form.
# docs/explain.md says how to add one.

# Filters. Each registered plugin's method is looked up here, whatever the plugin is called.
Filter:
  forms:
    "04ebff88244c": [filters-api] # v1.3.0 APIEnablement
    "dee6dc552993": [filters-api] # v1.5.0 APIEnablement
    "d592947b32b5": [filters-api, exempts-targets-if-partial] # v1.9.10 APIEnablement
    "806bd666c81b": [filters-api, exempts-targets] # v1.15.0-alpha.2 APIEnablement
    "cda846dc613e": [filters-api, exempts-targets] # v1.15.0 APIEnablement
    "ab3ce0106961": [filters-api] # v1.0.0 APIInstalled
    "59ee7af55e63": [filters-affinity] # v1.0.0 ClusterAffinity
    "606ac260ce41": [filters-affinity, reads-terms] # v1.5.0 ClusterAffinity
    "74e47f79e92f": [filters-affinity, reads-terms, reads-overflow] # v1.18.0-beta.0 ClusterAffinity
    "6a9804281464": [filters-eviction] # v1.6.0 ClusterEviction
    "fa712a93b597": [filters-spread, single-zone] # v1.2.0 SpreadConstraint
    "0627c48417e1": [filters-spread, single-zone] # v1.5.0 SpreadConstraint
    "5271ab8d8a7c": [filters-spread] # v1.7.0 SpreadConstraint
    "cd6e9f5a9681": [filters-taints, ignores-no-execute] # v1.0.0 TaintToleration
    "cafd54cbd632": [filters-taints, exempts-targets] # v1.3.0 TaintToleration
    "b21d5652c453": [filters-taints, exempts-targets] # v1.5.0 TaintToleration
    "bc5bea683f33": [filters-taints, exempts-targets] # v1.17.0-rc.0 TaintToleration
FilterWithContext:
  forms:
    "e2b1a71e6bd5": [filters-affinity-group, exempts-targets] # v1.17.0-rc.0 WorkloadAffinity
    "3fd7fb1c4ebf": [filters-affinity-group, exempts-targets] # v1.17.0 WorkloadAffinity
    "bb408e53a4eb": [filters-anti-affinity-group, exempts-targets] # v1.17.0-rc.0 WorkloadAntiAffinity
    "fe72c7b307c7": [filters-anti-affinity-group, exempts-targets] # v1.17.0 WorkloadAntiAffinity
ResourceBindingSpec.TargetContains:
  folder: pkg/apis/work/v1alpha2
  forms:
    "3c665d6668a0": [] # v1.3.0
ResourceBindingSpec.IsWorkload:
  folder: pkg/apis/work/v1alpha2
  forms:
    "b744fe847368": [] # v1.18.0-beta.0
ResourceBindingSpec.ClusterInGracefulEvictionTasks:
  folder: pkg/apis/work/v1alpha2
  forms:
    "949a95b46ce8": [] # v1.6.0

# The state of a cluster.
Cluster.APIEnablement:
  folder: pkg/apis/cluster/v1alpha1
  forms:
    "fbfbf3ca8378": [] # v1.15.0
IsAPIEnabled:
  forms:
    "f0de5018859e": [needs-listed-api] # v1.0.0
IsClusterReady:
  forms:
    "038a026f5d76": [needs-ready] # v1.0.0

# Cluster affinity.
ClusterMatches:
  forms:
    "b9eeede36345": [] # v1.0.0
    "baa345961dfa": [] # v1.2.0
    "c014d863f4b6": [] # v1.7.0-alpha.3
    "70f1f2b3d40d": [] # v1.7.0
    "cdb5bc29e31c": [] # v1.17.0
ClusterNamesMatches:
  forms:
    "c34ac1df9ac0": [] # v1.0.0
    "d09080cd6376": [] # v1.17.0
extractClusterFields:
  forms:
    "a7983b99cbd9": [single-zone] # v1.0.0
    "218688d324f2": [] # v1.7.0
matchZones:
  forms:
    "0bc1e1e60964": [all-zones] # v1.7.0
    "eeab312c84de": [all-zones] # v1.17.0-rc.0
    "28b81f5a4f2e": [] # v1.18.0-alpha.1
nodeSelectorRequirementsAsSelector:
  forms:
    "8df66c18e567": [] # v1.0.0
NodeSelectorRequirementsAsSelector:
  forms:
    "8df66c18e567": [] # v1.2.0
    "8473199756b5": [] # v1.7.0-alpha.3

# The code that runs the filters.
genericScheduler.findClustersThatFit:
  folder: pkg/scheduler/core
  forms:
    "4784b8626d20": [] # v1.0.0
    "36582ec56b08": [] # v1.1.0
    "1f1758bfc299": [] # v1.3.0
    "a0ed928a6337": [] # v1.4.0
    "8616612f38fb": [] # v1.5.0
    "daf1618771de": [skips-deleting] # v1.14.0
    "6560962e1830": [skips-deleting] # v1.17.0-rc.0
    "5f45ef6c57bb": [skips-deleting] # v1.17.0
Snapshot.GetClusters:
  folder: pkg/scheduler/cache
  forms:
    "2d081c515e2f": [] # v1.3.0
Snapshot.GetReadyClusters:
  folder: pkg/scheduler/cache
  forms:
    "30988dbc82a7": [] # v1.0.0
frameworkImpl.RunFilterPlugins:
  folder: pkg/scheduler/framework/runtime
  forms:
    "ffb3300edbc4": [] # v1.0.0
    "0a687d75adac": [] # v1.1.0
    "82f8e068f745": [] # v1.4.0
    "8685efdfb3d1": [] # v1.17.0-rc.0
    "00d24a534187": [] # v1.17.0
frameworkImpl.runFilterPlugin:
  folder: pkg/scheduler/framework/runtime
  forms:
    "c85ed844a89e": [] # v1.4.0
frameworkImpl.runFilterPluginWithContext:
  folder: pkg/scheduler/framework/runtime
  forms:
    "7ec8479de1c4": [] # v1.17.0-rc.0

# The order of terms.
Scheduler.scheduleResourceBindingWithClusterAffinities:
  folder: pkg/scheduler
  forms:
    "3b2c9ce637b2": [] # v1.5.0
    "cb1c7a4969a7": [] # v1.7.0-alpha.3
    "f442783acf01": [] # v1.10.0
    "08f9b2e72db1": [] # v1.15.8
    "16937e8d884f": [] # v1.16.0-alpha.2
    "ab1185e86672": [] # v1.16.5
    "033751f8724d": [restarts-terms] # v1.19.0-beta.0
Scheduler.scheduleClusterResourceBindingWithClusterAffinities:
  folder: pkg/scheduler
  forms:
    "bd8441448e3d": [] # v1.5.0
    "ae6558591f46": [] # v1.7.0-alpha.3
    "7aa3f8a8b9eb": [] # v1.10.0
    "3b713f591546": [] # v1.15.8
    "77b38fc8a76a": [] # v1.16.0-alpha.2
    "fa385fb5f5bd": [] # v1.16.5
    "119faea86425": [restarts-terms] # v1.19.0-beta.0
getAffinityIndex:
  forms:
    "651e04ca025b": [] # v1.5.0
RescheduleRequired:
  forms:
    "34586182031b": [] # v1.10.0

# Replica division, from v1.5.0.
genericScheduler.assignReplicas:
  folder: pkg/scheduler/core
  forms:
    "44da1d99d4fc": [needs-strategy] # v1.5.0
    "37ef8735ac66": [needs-strategy] # v1.5.2
    "93549bfd0a9a": [] # v1.6.0
    "f90fdb8121d6": [] # v1.8.0
AssignReplicas:
  forms:
    "93549bfd0a9a": [] # v1.8.0
    "cd8b3805c44f": [] # v1.10.0
    "efd9fae4e883": [] # v1.15.0
    "155b8178ac2f": [skips-components] # v1.16.0-rc.0
    "3e2995b6d953": [skips-components] # v1.18.0-beta.0
    "e7811830ecf1": [skips-components] # f8fdd02
assignWorkloadReplicas:
  forms:
    "cdfbf23a7f55": [] # v1.18.0-beta.0
assignReplicasToClusters:
  forms:
    "5ceef1748677": [] # v1.18.0-beta.0
enableOverflow:
  forms:
    "612fe60236f4": [reads-overflow] # v1.18.0-beta.0
newAssignState:
  forms:
    "ee700d36caa6": [] # v1.5.0
    "bbfc030ce7f5": [] # v1.6.0
    "169be886af9e": [] # v1.10.0
Placement.ReplicaSchedulingType:
  folder: pkg/apis/policy/v1alpha1
  forms:
    "4d8c359ea133": [] # v1.6.0
assignFuncMap:
  forms:
    "6b6973453243": [] # v1.5.0
assignByDuplicatedStrategy:
  forms:
    "f63b82d70f90": [] # v1.5.0
assignByStaticWeightStrategy:
  forms:
    "23c73604569b": [] # v1.5.0
    "828c2e84616e": [] # v1.8.0
    "27d3f9732d89": [] # v1.16.0-alpha.1
getDefaultWeightPreference:
  forms:
    "55204f053c11": [] # v1.0.0
getStaticWeightInfoList:
  forms:
    "7b0c79850f15": [] # v1.5.0
    "5b113dc50941": [] # v1.8.0
    "5e6218844b85": [] # v1.15.0
shouldIgnoreSpreadConstraint:
  folder: pkg/scheduler/core/spreadconstraint
  via: getStaticWeightInfoList
  forms:
    "4f3fb3d4657f": [] # v1.5.0
NewDispenser:
  forms:
    "81ca680ed1cd": [] # v1.5.0
    "4042ede8bfe4": [] # v1.16.0-alpha.1
Dispenser.TakeByWeight:
  folder: pkg/util/helper
  forms:
    "da44574f9ef4": [] # v1.5.0
ClusterWeightInfoList.Less:
  folder: pkg/util/helper
  via: TakeByWeight
  forms:
    "1b68c5590eeb": [] # v1.5.0
    "e4fbe22dea9e": [] # v1.8.0
Dispenser.AllocateByWeight:
  folder: pkg/util/helper
  forms:
    "d02da4b70e22": [divides-by-webster] # v1.16.0-alpha.1
tieBreakerByUID:
  forms:
    "90f097ccf8a7": [] # v1.16.0-alpha.1
AllocateWebsterSeats:
  forms:
    "7a9adf0ea2c4": [] # v1.16.0-alpha.1
WebsterPriorityQueue.Less:
  folder: pkg/util/helper
  via: WebsterPriorityQueue
  forms:
    "d35533a28815": [] # v1.16.0-alpha.1

# Search's cache.
Controller.getClusters:
  folder: pkg/search
  forms:
    "9b491a21c3ac": [] # v1.2.0
Controller.getClusterMatchedRegistries:
  folder: pkg/search
  forms:
    "f27a9fd51b55": [] # v1.7.0-alpha.2
Controller.getResources:
  folder: pkg/search
  forms:
    "61736a4e8685": [] # v1.2.0
Controller.doCacheCluster:
  folder: pkg/search
  forms:
    "eb8219673953": [skips-deleting] # v1.2.0
    "7d8618b42538": [skips-deleting] # v1.2.6
    "600b09bf9921": [skips-deleting] # v1.6.6
    "654f20bec762": [] # v1.7.0-alpha.2
    "a416feed0fcc": [] # v1.7.3
    "e46aa3036ba7": [] # v1.12.0
    "33865fa78875": [] # v1.15.0
    "1bdfb3827c88": [] # v1.18.0-alpha.1
Controller.clusterAbleToCache:
  folder: pkg/search
  forms:
    "8eb740475b76": [skips-deleting] # v1.7.0-alpha.2
Controller.reconcileClusterWithRegistries:
  folder: pkg/search
  forms:
    "cc993af02337": [] # v1.7.0-alpha.2
Controller.getClusterRegistriesModification:
  folder: pkg/search
  forms:
    "c04ee4589282": [] # v1.7.0-alpha.2
Controller.getRegistryAddedResources:
  folder: pkg/search
  forms:
    "40a0b8e46170": [] # v1.7.0-alpha.2
Controller.getRegistryBackendHandler:
  folder: pkg/search
  forms:
    "ac38f9ef6b5f": [] # v1.7.0-alpha.2
Controller.findOpenSearchBackend:
  folder: pkg/search
  forms:
    "43c1a643997d": [] # v1.7.0-alpha.2
AddBackend:
  folder: pkg/search/backendstore
  forms:
    "19cbe8fbedb6": [] # v1.2.0

# Search's proxy.
Controller.reconcile:
  folder: pkg/search/proxy
  forms:
    "616bf5d67210": [] # v1.3.0
    "413d0f367ff2": [] # v1.3.4
    "a523d5f027c2": [] # v1.6.0
    "d2d4f84df8d0": [] # v1.6.6
    "051447b5db42": [] # v1.9.8
    "a2e51bef7074": [] # v1.10.11
Controller.mergeResourcesByClusters:
  folder: pkg/search/proxy
  forms:
    "b694c1f4aa1d": [] # v1.10.11
    "76d6c899e1d4": [] # v1.15.0
MultiNamespace.Add:
  folder: pkg/search/proxy/store
  via: NewMultiNamespace
  forms:
    "f0e02449f3f4": [applies-namespace] # v1.6.0
MultiNamespace.Merge:
  folder: pkg/search/proxy/store
  via: mergeResourcesByClusters
  forms:
    "519161113b9d": [merges-namespaces] # v1.10.11

# The detector: which objects it looks at.
ResourceDetector.EventFilter:
  folder: pkg/detector
  forms:
    "393684c39150": [] # v1.0.0
    "0e4b9283e9c5": [skips-token-secrets] # v1.2.0
    "ae115d180deb": [skips-token-secrets] # v1.3.0
    "428961c1714d": [skips-by-pattern, skips-token-secrets] # v1.6.0
    "1d83c94ed422": [skips-by-pattern, skips-token-secrets, skips-authentication-config] # v1.8.0-preview1
    "bc5f71293489": [skips-by-pattern, skips-authentication-config] # v1.10.0-preview4
ResourceDetector.gvrDisabled:
  folder: pkg/detector
  forms:
    "06cb1dac5f2a": [] # v1.0.0
    "a1c0921128e5": [] # v1.17.0
SkippedResourceConfig.parseSingle:
  folder: pkg/util
  forms:
    "73ec1d5a8d73": [] # v1.0.0
    "5308ef4723c3": [] # v1.17.0

# The detector: which policy an object gets.
ResourceDetector.Reconcile:
  folder: pkg/detector
  forms:
    "7a66f6f3f23b": [] # v1.0.0
    "90e5039dc032": [] # v1.0.2
    "07005634dfc2": [] # v1.1.6
    "fd3b552ff148": [honours-controller-claims] # v1.9.0-preview2
    "838e771d77a4": [honours-controller-claims] # v1.9.0-preview4
ResourceDetector.propagateResource:
  folder: pkg/detector
  forms:
    "98a158f0b1ef": [keeps-claims] # v1.1.6
    "82ae011849cd": [keeps-claims] # v1.4.0
    "a1fdcf5aa7f3": [keeps-claims] # v1.7.0-alpha.3
    "fea89ed97ed0": [keeps-claims] # v1.8.0-alpha.1
    "3d1e8984a398": [keeps-claims] # v1.9.0-preview4
    "de460932e16f": [keeps-claims] # v1.10.0
ResourceDetector.LookForMatchedPolicy:
  folder: pkg/detector
  forms:
    "81d5d440aa1f": [] # v1.0.0
    "df622a6d043b": [] # v1.3.0
    "f2979729431e": [] # v1.4.0
    "4d61b90b2e28": [skips-deleting] # v1.10.0-preview4
    "86bd0a5ebb0c": [skips-deleting] # v1.14.0-alpha.2
    "86c57d064457": [skips-deleting] # v1.14.0-beta.0
    "4dcd3ece2514": [skips-deleting] # v1.19.0-alpha.1
ResourceDetector.LookForMatchedClusterPolicy:
  folder: pkg/detector
  forms:
    "64999cffaac6": [] # v1.0.0
    "19ea92d99092": [] # v1.3.0
    "20e281c0012a": [] # v1.4.0
    "85b35a855df9": [skips-deleting] # v1.10.0-preview4
    "efc3c1c585fc": [skips-deleting] # v1.14.0-alpha.2
    "6f2dc677cbc0": [skips-deleting] # v1.14.0-beta.0
    "17edfcce359c": [skips-deleting] # v1.19.0-alpha.1
getHighestPriorityPropagationPolicy:
  forms:
    "dc0eb6d20429": [ranks-by-priority] # v1.4.0
getHighestPriorityClusterPropagationPolicy:
  forms:
    "ed3eb424a75c": [ranks-by-priority] # v1.4.0
getHigherPriorityPropagationPolicy:
  forms:
    "a37c028a9117": [] # v1.4.0
getHigherPriorityClusterPropagationPolicy:
  forms:
    "a37c028a9117": [] # v1.4.0
GetHigherPriorityPropagationPolicy:
  forms:
    "a37c028a9117": [] # v1.0.0
GetHigherPriorityClusterPropagationPolicy:
  forms:
    "a37c028a9117": [] # v1.0.0
PropagationSpec.ExplicitPriority:
  folder: pkg/apis/policy/v1alpha1
  forms:
    "96410b87ef38": [] # v1.4.0
ResourceMatchSelectors:
  forms:
    "74fbcfee81de": [] # v1.0.0
ResourceMatches:
  forms:
    "dda9c13b7a3a": [] # v1.0.0
ResourceMatchSelectorsPriority:
  forms:
    "ef2ad0949532": [] # v1.4.0
ResourceSelectorPriority:
  forms:
    "4122ca3015b1": [] # v1.4.0

# How the operator lays a component's extra arguments over its own.
buildArgumentListFromMap:
  folder: operator/pkg/util/patcher
  forms:
    "0fddff566a24": [] # v1.7.0-alpha.2
    "3572f8737b15": [] # v1.17.0
