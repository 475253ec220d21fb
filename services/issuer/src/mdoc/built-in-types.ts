// What ISO 18013-5, the PID rulebook and the EU's age verification profile say of their elements.

/** `date` is a full-date or a tdate, as the value has it. An array stands for a list, and an object for a map. */
export type ElementType =
  | 'text'
  | 'boolean'
  | 'uint'
  | 'bytes'
  | 'full-date'
  | 'tdate'
  | 'date'
  | readonly [ElementType]
  | { readonly [member: string]: ElementType };

export const AGE_DOCTYPE = 'eu.europa.ec.av.1';
const PID = 'eu.europa.ec.eudi.pid.1';
const MDL = 'org.iso.18013.5.1';

/** By doctype. */
export const MAIN_NAMESPACES = new Map([
  [`${MDL}.mDL`, MDL],
  [PID, PID],
  [AGE_DOCTYPE, AGE_DOCTYPE],
]);

export const isAgeThreshold = (element: string): boolean => /^age_over_\d\d?$/.test(element);

const all = (type: ElementType, names: string): [string, ElementType][] =>
  names.split(/\s+/).map((name) => [name, type]);

const COMMON = [
  ...all(
    'text',
    `family_name given_name document_number issuing_authority issuing_country issuing_jurisdiction
     resident_address resident_city resident_country resident_postal_code resident_state`,
  ),
  ...all('uint', 'sex age_in_years age_birth_year'),
  ...all('full-date', 'birth_date'),
  ...all('date', 'expiry_date'),
  ...all('bytes', 'portrait'),
];

const ELEMENTS = new Map<string, Map<string, ElementType>>([
  [
    MDL,
    new Map([
      ...COMMON,
      ...all(
        'text',
        `administrative_number birth_place eye_colour hair_colour nationality un_distinguishing_sign
         family_name_national_character given_name_national_character`,
      ),
      ...all('uint', 'height weight'),
      ['issue_date', 'date'],
      ['portrait_capture_date', 'tdate'],
      ['signature_usual_mark', 'bytes'],
      [
        'driving_privileges',
        [
          {
            vehicle_category_code: 'text',
            issue_date: 'full-date',
            expiry_date: 'full-date',
            codes: [{ code: 'text', sign: 'text', value: 'text' }],
          },
        ],
      ],
    ]),
  ],
  [
    PID,
    new Map([
      ...COMMON,
      ...all(
        'text',
        `email_address family_name_birth given_name_birth mobile_phone_number personal_administrative_number
         resident_house_number resident_street trust_anchor`,
      ),
      ['issuance_date', 'date'],
      ['nationality', ['text']],
      ['place_of_birth', { country: 'text', region: 'text', locality: 'text' }],
    ]),
  ],
  [AGE_DOCTYPE, new Map()],
]);

export function builtInType(namespace: string, element: string): ElementType | undefined {
  const elements = ELEMENTS.get(namespace);
  if (elements && isAgeThreshold(element)) return 'boolean';
  return namespace === MDL && element.startsWith('biometric_template_') ? 'bytes' : elements?.get(element);
}
