"""Names of conditions, treatments and medicines, as patterns and words of a folded text."""

from callmemory.language.patterns import vocabulary
from callmemory.redaction.lines import any_of

WORDS = vocabulary(
    """
    cancer cancers tumor tumour tumors tumours diabetes diabetic prediabetes prediabetic asthma
    asthmatic epilepsy epileptic seizure seizures hiv herpes chlamydia gonorrhea gonorrhoea syphilis
    hpv std sti hypertension hypotension angina arrhythmia afib copd emphysema pneumonia covid
    coronavirus influenza flu shingles measles malaria sepsis dementia alzheimer alzheimers
    alzheimer's parkinson's parkinsons huntington's crohn's crohns lupus eczema psoriasis gout
    migraine migraines insomnia apnea apnoea depression bipolar schizophrenia schizophrenic ptsd ocd
    adhd autism autistic anorexia bulimia suicidal alcoholism overdose pregnant pregnancy
    miscarriage abortion infertility menopause pcos ibs ulcer ulcers hernia glaucoma cataract
    cataracts anemic anaemic obesity concussion aneurysm embolism incontinence hemorrhoids
    haemorrhoids gallstones sciatica vertigo tinnitus hypothyroid hyperthyroid hypothyroidism
    hyperthyroidism palsy dystrophy narcolepsy hemophilia haemophilia uti remission metastatic

    chemo chemotherapy radiotherapy immunotherapy dialysis biopsy mammogram transplant ivf hrt
    pacemaker stent catheter rehab detox amputation caesarean cesarean mri hospice palliative

    insulin metformin ozempic wegovy mounjaro jardiance januvia glipizide warfarin coumadin eliquis
    xarelto heparin plavix clopidogrel aspirin ibuprofen paracetamol acetaminophen naproxen codeine
    morphine fentanyl tramadol oxycontin percocet vicodin methadone suboxone buprenorphine
    naltrexone gabapentin pregabalin lyrica prozac zoloft sertraline lexapro wellbutrin bupropion
    effexor cymbalta trazodone mirtazapine xanax valium ativan klonopin ambien zolpidem adderall
    ritalin vyvanse concerta methylphenidate seroquel abilify risperidone lamotrigine keppra
    levetiracetam topiramate valproate lipitor crestor statin statins synthroid levothyroxine
    thyroxine prednisone prednisolone albuterol salbutamol ventolin symbicort advair montelukast
    inhaler furosemide lasix spironolactone digoxin humira methotrexate tamoxifen truvada biktarvy
    viagra cialis tamsulosin finasteride allopurinol accutane estrogen oestrogen estradiol
    testosterone antidepressant antidepressants antipsychotic antipsychotics antibiotic antibiotics
    antiretroviral antiretrovirals steroids opioids painkillers contraceptive contraceptives
    """
)
ENDING = any_of("""
    (?<!a)itis; (?<!diagn)(?<!progn)(?<!osm)(?<!morph)(?<!symbi)(?<!hypn)osis
    a?emia; ectomy; [ao]stomy
    oplasty; [on]oscopy; (?<!home)(?<!oste)(?<!natur)opathy
    algia; plegi[ac]; (?:carcin|sarc|lymph)oma
    (?:melan|myel|blast|gli|aden)oma; [aio]statin; [aiol]pril; sartan; [aop]olol; [rn]olol; dipine
    prazole; cillin; mycin; cycline; floxacin; conazole
    oxetine; alopram; faxine; triptyline; azepam
    azolam; [az]apine; codone; glutide; gliptin
    gliflozin; [uix]mab; tinib; [oa]vir; thiazide; triptan
    [ax]aban
""")
LOOKALIKES = vocabulary("nostalgia bohemia academia")

_BODY_PART = any_of("""
    heart; kidney; renal; liver; lung; breast; prostate
    skin; colon; bowel; brain; blood; bone; back
    knee; hip; shoulder; chest; eye; ear; stomach; thyroid; ovarian; cervical; pancreatic; bladder
    spinal; neck; leg; arm; ankle; wrist; sinus; urinary tract; joint; nerve; cardiac; bypass
""")
PHRASE = any_of(rf"""
    {_BODY_PART} (?:cancer|disease|failure|attack|condition|surgery|transplant)
    {_BODY_PART} (?:infection|tumou?r|pain|injury|clots?|stones?|murmur|operation)
    (?:hip|knee|valve) replacement; (?:heart|kidney|liver|thyroid) (?:problems?|issues?)
    type (?:1|2|one|two|i|ii) diabet\w+; stage (?:\d|one|two|three|four|i+v?)(?: \w+)? cancer
    (?:high|low) (?:blood (?:pressure|sugar)|cholesterol)
    blood pressure (?:medication|pills|tablets|meds)
    (?:multiple sclerosis|sickle cell|atrial fibrillation|cystic fibrosis|hepatitis [abc]|covid-19)
    (?:panic|anxiety) attacks?; mental (?:illness|breakdown); chronic (?:pain|fatigue|illness)
    (?!the |an? |this |that |my |any )[\w']+ (?:disease|disorder|syndrome|infection|addiction)
    (?:broken|fractured) {_BODY_PART}; blood thinners?; beta[- ]blockers?; birth control
    radiation (?:therapy|treatment); hormone (?:therapy|treatment); fertility treatment
""")
PHRASE_CLUES = vocabulary(
    """cancer disease failure attack attacks condition surgery transplant infection tumor tumour
    pain injury clot clots stone stones murmur operation replacement heart kidney liver thyroid
    diabetes diabetic blood cholesterol sclerosis sickle atrial cystic hepatitis covid mental
    chronic disorder syndrome addiction broken fractured beta birth radiation hormone fertility"""
)
"""Every phrase holds one of these words, so a line without any needs no search."""
